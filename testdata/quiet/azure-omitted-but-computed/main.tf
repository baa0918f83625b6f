# From 4.28.0 the provider accepts the zone and the workspace that Azure picks.

terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = ">= 4.28.0" }
  }
}

resource "azurerm_mysql_flexible_server" "main" {
  name = "shop"

  high_availability {
    mode = "ZoneRedundant"
  }
}

resource "azurerm_application_insights" "main" {
  name             = "shop"
  application_type = "web"
}
