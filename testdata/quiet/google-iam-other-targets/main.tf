# Each grant is for another role, project or kind of resource.

resource "google_project_iam_binding" "viewers" {
  project = "example-prod"
  role    = "roles/viewer"
  members = ["group:ops@example.com"]
}

resource "google_project_iam_member" "browser" {
  project = "example-prod"
  role    = "roles/browser"
  member  = "group:audit@example.com"
}

resource "google_project_iam_member" "test" {
  project = "example-test"
  role    = "roles/viewer"
  member  = "group:audit@example.com"
}

resource "google_folder_iam_member" "audit" {
  folder = "folders/1234"
  role   = "roles/viewer"
  member = "group:audit@example.com"
}
