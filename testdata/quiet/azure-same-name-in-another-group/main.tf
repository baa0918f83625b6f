# The rule belongs to a security group of the same name in another resource group.

resource "azurerm_network_security_group" "main" {
  name                = "web"
  resource_group_name = "shop"

  security_rule {
    name     = "https"
    priority = 200
  }
}

resource "azurerm_network_security_rule" "main" {
  name                        = "ssh"
  resource_group_name         = "office"
  network_security_group_name = "web"
}
