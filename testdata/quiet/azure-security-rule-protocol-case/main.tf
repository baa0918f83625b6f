# The provider rejects this spelling outright, which is an error and not a diff.

resource "azurerm_network_security_rule" "main" {
  name     = "ssh"
  protocol = "TCP"
}
