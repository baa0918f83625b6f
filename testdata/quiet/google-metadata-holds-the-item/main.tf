# The map has the key of the item, with the same value.

resource "google_compute_project_metadata" "all" {
  metadata = { block-project-ssh-keys = "TRUE", serial-port-enable = "FALSE" }
}

resource "google_compute_project_metadata_item" "serial" {
  key   = "serial-port-enable"
  value = "FALSE"
}
