# A key vault takes an address with or without /32 as the same rule.

resource "azurerm_key_vault" "main" {
  name = "shop"

  network_acls {
    default_action = "Deny"
    bypass         = "AzureServices"
    ip_rules       = ["203.0.113.7", "198.51.100.7/32"]
  }
}
