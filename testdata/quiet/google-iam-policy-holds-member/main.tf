# The policy already holds the separate grant, so it does not remove it.

data "google_iam_policy" "assets" {
  binding {
    role    = "roles/storage.admin"
    members = ["group:ops@example.com", "group:audit@example.com"]
  }
}

resource "google_storage_bucket_iam_policy" "assets" {
  bucket      = "example-assets"
  policy_data = data.google_iam_policy.assets.policy_data
}

resource "google_storage_bucket_iam_member" "audit" {
  bucket = "example-assets"
  role   = "roles/storage.admin"
  member = "group:audit@example.com"
}
