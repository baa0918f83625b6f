# The inline access and the separate grant are for datasets in different projects.

resource "google_bigquery_dataset" "sales" {
  project    = "example-prod"
  dataset_id = "sales"

  access {
    role           = "OWNER"
    group_by_email = "data@example.com"
  }
}

resource "google_bigquery_dataset_access" "audit" {
  project        = "example-test"
  dataset_id     = "sales"
  role           = "READER"
  group_by_email = "audit@example.com"
}
