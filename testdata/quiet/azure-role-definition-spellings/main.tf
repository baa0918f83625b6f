# Case is ignored in these ids, and only at or below a subscription does a role id need its prefix.

resource "azurerm_management_group" "main" {
  name = "main"
}

resource "azurerm_resource_group" "main" {
  name = "main"
}

data "azurerm_role_definition" "reader" {
  name = "Reader"
}

data "azurerm_role_definition" "scoped" {
  name  = "Reader"
  scope = "/subscriptions/11111111-1111-1111-1111-111111111111"
}

resource "azurerm_role_assignment" "group" {
  scope              = azurerm_management_group.main.id
  role_definition_id = data.azurerm_role_definition.reader.id
}

resource "azurerm_role_assignment" "group_by_path" {
  scope              = "/providers/Microsoft.Management/managementGroups/shop"
  role_definition_id = "/providers/Microsoft.Authorization/roleDefinitions/22222222-2222-2222-2222-222222222222"
}

resource "azurerm_role_assignment" "scoped" {
  scope              = azurerm_resource_group.main.id
  role_definition_id = data.azurerm_role_definition.scoped.id
}

resource "azurerm_role_assignment" "lower_case" {
  scope              = "/subscriptions/11111111-1111-1111-1111-111111111111"
  role_definition_id = "/subscriptions/11111111-1111-1111-1111-111111111111/providers/microsoft.authorization/roledefinitions/22222222-2222-2222-2222-222222222222"
}

resource "azurerm_backup_protected_vm" "main" {
  source_vm_id = "/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/SHOP/providers/Microsoft.Compute/virtualMachines/WEB"
}
