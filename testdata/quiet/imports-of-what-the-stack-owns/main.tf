# One is made by the script that starts the stack, one lies in the stack's own network,
# and one is taken over with its contents.
resource "azurerm_resource_group" "backend" {
  name     = "backend"
  location = "northeurope"
}

resource "aws_vpc" "own" {
  cidr_block = "10.9.0.0/16"
}

import {
  to = aws_subnet.stray
  id = "subnet-0a0a0a0a"
}

resource "aws_subnet" "stray" {
  vpc_id     = aws_vpc.own.id
  cidr_block = "10.9.1.0/24"
}

import {
  to = azurerm_resource_group.shop
  id = "/subscriptions/00000000-0000-0000-0000-111122223333/resourceGroups/shop"
}

resource "azurerm_resource_group" "shop" {
  name     = "shop"
  location = "northeurope"
}

import {
  to = azurerm_service_plan.shop
  id = "${azurerm_resource_group.shop.id}/providers/Microsoft.Web/serverFarms/shop"
}

resource "azurerm_service_plan" "shop" {
  name                = "shop"
  resource_group_name = azurerm_resource_group.shop.name
  os_type             = "Linux"
  sku_name            = "B1"
}
