# Encryption with a key that Azure manages leaves nothing for the server to read back.

resource "azurerm_mssql_server" "main" {
  name = "shop"
}

resource "azurerm_mssql_server_transparent_data_encryption" "main" {
  server_id = azurerm_mssql_server.main.id
}
