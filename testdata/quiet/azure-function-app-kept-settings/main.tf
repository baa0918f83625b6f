# The provider keeps these settings when they are configured.

resource "azurerm_linux_function_app" "main" {
  name = "worker"
  app_settings = {
    FUNCTIONS_WORKER_RUNTIME                 = "python"
    WEBSITE_CONTENTSHARE                     = "worker"
    WEBSITE_CONTENTAZUREFILECONNECTIONSTRING = "UseDevelopmentStorage=true"
    AzureWebJobsStorage__credential          = "managedidentity"
    APPINSIGHTS_INSTRUMENTATIONKEY           = null
  }
}
