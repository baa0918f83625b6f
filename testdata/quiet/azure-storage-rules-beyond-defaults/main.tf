# A block that differs from the defaults in any way is read back.

resource "azurerm_storage_account" "bypass" {
  network_rules {
    default_action = "Allow"
    bypass         = ["AzureServices", "Logging"]
  }
}

resource "azurerm_storage_account" "address" {
  network_rules {
    default_action = "Allow"
    ip_rules       = ["203.0.113.0/24"]
  }
}

resource "azurerm_storage_account" "deny" {
  network_rules {
    default_action = "Deny"
  }
}
