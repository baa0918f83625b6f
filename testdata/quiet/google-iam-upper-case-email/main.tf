# The provider ignores the case of email addresses in IAM members.

resource "google_project_iam_member" "ops" {
  project = "example-prod"
  role    = "roles/viewer"
  member  = "group:Ops@Example.com"
}
