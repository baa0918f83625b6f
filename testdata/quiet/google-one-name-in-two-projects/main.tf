# Each provider has its own project, so the two names are two groups.
provider "google" {
  project = "example-blue"
}

provider "google" {
  alias   = "green"
  project = "example-green"
}

resource "google_compute_instance_group" "web" {
  name      = "web"
  zone      = "europe-west1-b"
  instances = ["web-1"]
}

resource "google_compute_instance_group_membership" "extra" {
  provider       = google.green
  instance_group = "web"
  zone           = "europe-west1-b"
  instance       = "web-2"
}
