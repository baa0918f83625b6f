# The provider normalizes locations, so a display name is as good as a short one.

resource "azurerm_resource_group" "main" {
  name     = "shop"
  location = "West Europe"
}

resource "azurerm_virtual_network" "main" {
  name                = "shop"
  resource_group_name = "shop"
  location            = "westeurope"
  address_space       = ["10.1.0.0/16", "10.0.0.0/16"]
}
