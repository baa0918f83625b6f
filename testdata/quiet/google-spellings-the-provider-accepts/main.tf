# The provider normalises each of these spellings before it compares.

resource "google_storage_bucket" "assets" {
  name     = "example-assets"
  location = "europe-west1"
}

resource "google_compute_firewall" "web" {
  name = "web"

  allow {
    protocol = "TCP"
  }
}

resource "google_dns_record_set" "www" {
  name    = "www.example.com."
  type    = "A"
  rrdatas = ["192.0.2.9", "192.0.2.1"]
}

resource "google_container_cluster" "main" {
  name = "main"

  maintenance_policy {
    daily_maintenance_window {
      start_time = "3:00"
    }
  }
}

resource "google_compute_instance" "web" {
  name         = "web"
  machine_type = "custom-2-8192"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
}
