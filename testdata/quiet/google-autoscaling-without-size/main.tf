# An omitted size is taken from the API, so the autoscalers are free to change it.

resource "google_container_node_pool" "apps" {
  name               = "apps"
  cluster            = "main"
  initial_node_count = 1

  autoscaling {
    min_node_count = 1
    max_node_count = 5
  }
}

resource "google_compute_instance_group_manager" "web" {
  name = "web"
}

resource "google_compute_autoscaler" "web" {
  name   = "web"
  target = google_compute_instance_group_manager.web.id
}
