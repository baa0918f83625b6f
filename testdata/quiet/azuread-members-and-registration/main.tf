# The member is also listed inline, and a bare registration leaves its parts to other resources.

resource "azuread_user" "sam" {
  display_name = "Sam"
}

resource "azuread_group" "main" {
  display_name = "Platform"
  members      = [azuread_user.sam.object_id]
}

resource "azuread_group_member" "main" {
  group_object_id  = azuread_group.main.object_id
  member_object_id = azuread_user.sam.object_id
}

resource "azuread_group" "all" {
  display_name = "Everyone"
}

resource "azuread_group_member" "nested" {
  group_object_id  = azuread_group.all.object_id
  member_object_id = azuread_group.main.object_id
}

resource "azuread_application_registration" "main" {
  display_name = "shop"
}

resource "azuread_application_identifier_uri" "main" {
  application_id = azuread_application_registration.main.id
  identifier_uri = "api://shop.example.com"
}
