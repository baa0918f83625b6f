# The instance lists the disk that is attached to it, and the NAT leaves its drained addresses to the other resource.

resource "google_compute_disk" "scratch" {
  name = "scratch"
}

resource "google_compute_instance" "build" {
  name = "build"

  attached_disk {
    source = google_compute_disk.scratch.id
  }
}

resource "google_compute_attached_disk" "scratch" {
  instance = google_compute_instance.build.id
  disk     = google_compute_disk.scratch.id
}

resource "google_compute_router_nat" "egress" {
  name    = "egress"
  router  = "edge"
  nat_ips = ["projects/example/regions/europe-west1/addresses/current"]
}

resource "google_compute_router_nat_address" "egress" {
  router        = "edge"
  router_nat    = google_compute_router_nat.egress.name
  nat_ips       = ["projects/example/regions/europe-west1/addresses/current"]
  drain_nat_ips = ["projects/example/regions/europe-west1/addresses/retired"]
}
