# A parent that leaves its inline list out accepts whatever separate resources add.

resource "azurerm_virtual_network" "main" {
  name                = "shop"
  resource_group_name = "shop"
}

resource "azurerm_subnet" "main" {
  name                 = "web"
  resource_group_name  = "shop"
  virtual_network_name = azurerm_virtual_network.main.name
}

resource "azurerm_network_security_group" "main" {
  name                = "shop"
  resource_group_name = "shop"
}

resource "azurerm_network_security_rule" "main" {
  name                        = "web"
  resource_group_name         = "shop"
  network_security_group_name = azurerm_network_security_group.main.name
}

resource "azurerm_route_table" "main" {
  name                = "shop"
  resource_group_name = "shop"
}

resource "azurerm_route" "main" {
  name                = "web"
  resource_group_name = "shop"
  route_table_name    = azurerm_route_table.main.name
}

resource "azurerm_key_vault" "main" {
  name                = "shop"
  resource_group_name = "shop"
}

resource "azurerm_key_vault_access_policy" "main" {
  key_vault_id = azurerm_key_vault.main.id
  object_id    = "11111111-1111-1111-1111-111111111111"
}
