# No resource names its project, and the two providers default to different ones.

provider "google" {
  project = "example-live"
}

provider "google" {
  alias   = "test"
  project = "example-test"
}

resource "google_compute_security_policy" "front" {
  name = "front"

  rule {
    action   = "allow"
    priority = 2147483647
  }
}

resource "google_compute_security_policy_rule" "bots" {
  provider        = google.test
  security_policy = "front"
  action          = "deny(403)"
  priority        = 10
}

resource "google_bigquery_dataset" "orders" {
  dataset_id = "orders"

  access {
    role           = "OWNER"
    group_by_email = "finance@example.com"
  }
}

resource "google_bigquery_dataset_iam_member" "readers" {
  provider   = google.test
  dataset_id = "orders"
  role       = "roles/bigquery.dataViewer"
  member     = "group:qa@example.com"
}

resource "google_bigquery_dataset_iam_member" "owners" {
  provider   = google.test
  dataset_id = "orders"
  role       = "roles/bigquery.dataOwner"
  member     = "group:qa@example.com"
}
