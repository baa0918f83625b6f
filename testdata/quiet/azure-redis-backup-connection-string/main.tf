# The provider keeps the configured connection string when Azure masks its key.

resource "azurerm_storage_account" "main" {
  name = "main"
}

resource "azurerm_redis_cache" "main" {
  name = "shop"

  redis_configuration {
    rdb_backup_enabled            = true
    rdb_storage_connection_string = azurerm_storage_account.main.primary_blob_connection_string
  }
}
