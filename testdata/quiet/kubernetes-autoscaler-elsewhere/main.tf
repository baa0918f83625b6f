# One deployment leaves its replicas out; the autoscalers named like the other are for another namespace or kind.

resource "kubernetes_deployment_v1" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }

  spec {
    min_ready_seconds = 5
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "web" {
  metadata {
    name      = "web"
    namespace = "shop"
  }

  spec {
    max_replicas = 8

    scale_target_ref {
      kind = "Deployment"
      name = "web"
    }
  }
}

resource "kubernetes_deployment_v1" "api" {
  metadata {
    name      = "api"
    namespace = "shop"
  }

  spec {
    replicas = 2
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "staging" {
  metadata {
    name      = "staging"
    namespace = "staging"
  }

  spec {
    max_replicas = 8

    scale_target_ref {
      kind = "Deployment"
      name = "api"
    }
  }
}

resource "kubernetes_horizontal_pod_autoscaler_v2" "stateful" {
  metadata {
    name      = "stateful"
    namespace = "shop"
  }

  spec {
    max_replicas = 8

    scale_target_ref {
      kind = "StatefulSet"
      name = "api"
    }
  }
}
