# A dynamic block over an empty map leaves the inline list unset.

resource "azurerm_network_security_group" "main" {
  name                = "web"
  resource_group_name = "shop"

  dynamic "security_rule" {
    for_each = {}
    content {
      name = security_rule.key
    }
  }
}

resource "azurerm_network_security_rule" "main" {
  name                        = "ssh"
  resource_group_name         = "shop"
  network_security_group_name = azurerm_network_security_group.main.name
}
