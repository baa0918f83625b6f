# Only function apps take the Application Insights keys out of their settings.

resource "azurerm_linux_web_app" "main" {
  name = "shop"
  app_settings = {
    APPINSIGHTS_INSTRUMENTATIONKEY        = "11111111-1111-1111-1111-111111111111"
    APPLICATIONINSIGHTS_CONNECTION_STRING = "InstrumentationKey=11111111-1111-1111-1111-111111111111"
  }
}
