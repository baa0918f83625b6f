# The count is left out, cannot move, or its autoscaler is off.

resource "azurerm_kubernetes_cluster" "main" {
  name = "shop"

  default_node_pool {
    name                 = "system"
    auto_scaling_enabled = true
    min_count            = 1
    max_count            = 5

    upgrade_settings {
      max_surge = "10%"
    }
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "main" {
  name                 = "fixed"
  auto_scaling_enabled = true
  node_count           = 2
  min_count            = 2
  max_count            = 2

  upgrade_settings {
    max_surge = "10%"
  }
}

resource "azurerm_linux_virtual_machine_scale_set" "main" {
  name      = "web"
  instances = 2
}

resource "azurerm_monitor_autoscale_setting" "main" {
  enabled            = false
  target_resource_id = azurerm_linux_virtual_machine_scale_set.main.id

  profile {
    capacity {
      default = 2
      minimum = 2
      maximum = 9
    }
  }
}
