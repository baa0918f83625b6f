# Typed resources compare quantities by value, and a ConfigMap or a computed field is not compared at all.

resource "kubernetes_pod_v1" "main" {
  spec {
    container {
      resources {
        limits = {
          cpu    = "1000m"
          memory = "1024Mi"
        }
      }
    }
  }
}

resource "kubernetes_resource_quota_v1" "main" {
  spec {
    hard = {
      cpu = "0.5"
    }
  }
}

resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    data = {
      chart = jsonencode({ resources = { limits = { cpu = "1000m" } } })
    }
  }
}

resource "kubernetes_manifest" "quota" {
  computed_fields = ["spec.hard"]
  manifest = {
    apiVersion = "v1"
    kind       = "ResourceQuota"
    spec = {
      hard = {
        cpu = "2000m"
      }
    }
  }
}
