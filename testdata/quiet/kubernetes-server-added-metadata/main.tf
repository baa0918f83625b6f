# The provider hides the labels and annotations that Kubernetes adds under its own domain.

resource "kubernetes_namespace_v1" "main" {
  metadata {
    name = "shop"
  }
}

resource "kubernetes_persistent_volume_claim_v1" "main" {
  metadata {
    name      = "data"
    namespace = "shop"
  }
}
