# Both resources want the same grant.
resource "google_storage_bucket_iam_policy" "reports" {
  bucket = "example-reports"
  policy_data = jsonencode({
    bindings = [{ role = "roles/storage.objectViewer", members = ["group:finance@example.com"] }]
  })
}

resource "google_storage_bucket_iam_member" "finance" {
  bucket = "example-reports"
  role   = "roles/storage.objectViewer"
  member = "group:finance@example.com"
}
