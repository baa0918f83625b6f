# With the older `docker_image` argument, provider 3.x keeps the registry settings.

terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = "~> 3.100" }
  }
}

resource "azurerm_linux_web_app" "main" {
  name = "shop"
  app_settings = {
    DOCKER_REGISTRY_SERVER_URL = "https://registry.example.com"
  }

  site_config {
    application_stack {
      docker_image     = "web"
      docker_image_tag = "1.4.0"
    }
  }
}
