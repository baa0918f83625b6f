# Provider 3 compares chart versions without their leading v.

terraform {
  required_providers {
    helm = { source = "hashicorp/helm", version = ">= 3.0.2" }
  }
}

resource "helm_release" "main" {
  name        = "api"
  chart       = "api"
  version     = "v1.4.0"
  description = "Orders API"
}
