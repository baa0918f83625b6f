# Each separate resource names a namesake in another zone or region.

resource "google_compute_instance" "worker" {
  name = "worker"
  zone = "europe-west1-b"
}

resource "google_compute_attached_disk" "cache" {
  instance = "worker"
  disk     = "cache"
  zone     = "europe-west1-c"
}

resource "google_compute_resource_policy_attachment" "nights" {
  instance = "worker"
  name     = "off-at-night"
  zone     = "europe-west1-c"
}

resource "google_compute_instance_group" "workers" {
  name      = "workers"
  instances = ["projects/example/zones/europe-west1-b/instances/worker"]
  zone      = "europe-west1-b"
}

resource "google_compute_instance_group_membership" "worker" {
  instance_group = "workers"
  instance       = "projects/example/zones/europe-west1-c/instances/worker"
  zone           = "europe-west1-c"
}

resource "google_compute_instance_group_named_port" "metrics" {
  group = "workers"
  name  = "metrics"
  port  = 9100
  zone  = "europe-west1-c"
}

resource "google_compute_instance_group_manager" "queue" {
  name        = "queue"
  target_size = 2
  zone        = "europe-west1-b"
}

resource "google_compute_autoscaler" "queue" {
  name   = "queue"
  target = "queue"
  zone   = "europe-west1-c"

  autoscaling_policy {
    min_replicas = 1
    max_replicas = 6
  }
}

resource "google_compute_router_nat" "egress" {
  name    = "egress"
  router  = "edge"
  region  = "europe-west1"
  nat_ips = ["projects/example/regions/europe-west1/addresses/egress"]
}

resource "google_compute_router_nat_address" "egress" {
  router_nat = "egress"
  router     = "edge"
  region     = "us-east1"
  nat_ips    = ["projects/example/regions/us-east1/addresses/egress"]
}

resource "google_container_cluster" "apps" {
  name     = "apps"
  location = "europe-west1"

  node_pool {
    name = "system"
  }
}

resource "google_container_node_pool" "apps" {
  cluster  = "apps"
  location = "us-east1"
  name     = "spot"
}

resource "google_container_cluster" "batch" {
  name                     = "batch"
  location                 = "europe-west1"
  remove_default_node_pool = true

  node_config {
    machine_type = "e2-small"
  }
}

resource "google_container_node_pool" "batch" {
  cluster  = "batch"
  location = "us-east1"
  name     = "large"

  node_config {
    machine_type = "e2-standard-8"
  }
}

resource "google_ces_app" "help" {
  app_id   = "help"
  location = "eu"
}

resource "google_ces_app_root_agent_association" "help" {
  app_id   = "help"
  location = "us"
  agent_id = "greeter"
}
