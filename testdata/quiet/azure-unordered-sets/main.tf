# These are sets, or their order is ignored.

terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = "~> 4.0" }
  }
}

resource "azurerm_virtual_network" "main" {
  name          = "shop"
  address_space = ["10.1.0.0/16", "10.0.0.0/16"]
}

resource "azurerm_subnet" "main" {
  name              = "databricks"
  service_endpoints = ["Microsoft.Storage", "Microsoft.KeyVault"]

  delegation {
    name = "databricks"

    service_delegation {
      name    = "Microsoft.Databricks/workspaces"
      actions = ["Microsoft.Network/virtualNetworks/subnets/unprepareNetworkPolicies/action", "Microsoft.Network/virtualNetworks/subnets/join/action", "Microsoft.Network/virtualNetworks/subnets/prepareNetworkPolicies/action"]
    }
  }
}

resource "azurerm_application_gateway" "main" {
  name = "shop"

  backend_address_pool {
    name = "web"
  }

  backend_address_pool {
    name = "api"
  }
}
