# Two bindings with the same members agree, in whatever order they list them.

resource "google_project_iam_binding" "first" {
  project = "example-prod"
  role    = "roles/viewer"
  members = ["group:ops@example.com", "group:audit@example.com"]
}

resource "google_project_iam_binding" "second" {
  project = "example-prod"
  role    = "roles/viewer"
  members = ["group:audit@example.com", "group:ops@example.com"]
}
