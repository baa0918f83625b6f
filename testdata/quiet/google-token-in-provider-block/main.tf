# The token differs on every read, but a provider block stores nothing.

data "google_client_config" "current" {}

provider "kubernetes" {
  host  = "https://cluster.example.com"
  token = data.google_client_config.current.access_token
}

resource "google_pubsub_topic" "orders" {
  name    = "orders"
  project = data.google_client_config.current.project
}
