# Each separate resource sets what its parent already lists.

resource "azurerm_subnet" "apps" {
  name = "apps"
}

resource "azurerm_ip_group" "main" {
  name  = "office"
  cidrs = ["10.1.0.0/24"]
}

resource "azurerm_ip_group_cidr" "main" {
  ip_group_id = azurerm_ip_group.main.id
  cidr        = "10.1.0.0/24"
}

resource "azurerm_virtual_network" "main" {
  name        = "shop"
  dns_servers = ["10.0.0.4"]
}

resource "azurerm_virtual_network_dns_servers" "main" {
  virtual_network_id = azurerm_virtual_network.main.id
  dns_servers        = ["10.0.0.4"]
}

resource "azurerm_linux_web_app" "main" {
  name                      = "shop"
  virtual_network_subnet_id = azurerm_subnet.apps.id
}

resource "azurerm_app_service_virtual_network_swift_connection" "main" {
  app_service_id = azurerm_linux_web_app.main.id
  subnet_id      = azurerm_subnet.apps.id
}

resource "azurerm_storage_account" "main" {
  name = "shop"

  network_rules {
    default_action = "Deny"
    ip_rules       = ["203.0.113.0/24"]
  }
}

resource "azurerm_storage_account_network_rules" "main" {
  storage_account_id = azurerm_storage_account.main.id
  default_action     = "Deny"
  ip_rules           = ["203.0.113.0/24"]
}
