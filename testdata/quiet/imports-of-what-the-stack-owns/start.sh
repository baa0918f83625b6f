#!/bin/sh
az group create --name backend --location northeurope
terraform import azurerm_resource_group.backend "$(az group show --name backend --query id -o tsv)"
