# The binding also lists the member, so neither undoes the other.

resource "google_service_account" "ci" {
  account_id = "ci-runner"
}

resource "google_project_iam_binding" "viewers" {
  project = "example-prod"
  role    = "roles/viewer"
  members = ["group:ops@example.com", "serviceAccount:${google_service_account.ci.email}"]
}

resource "google_project_iam_member" "ops" {
  project = "example-prod"
  role    = "roles/viewer"
  member  = "group:ops@example.com"
}

resource "google_project_iam_member" "ci" {
  project = "example-prod"
  role    = "roles/viewer"
  member  = "serviceAccount:${google_service_account.ci.email}"
}
