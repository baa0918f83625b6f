# From 6.48 the provider maps predefined roles on a dataset, and it does so for separate access entries too.

terraform {
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "6.48.0"
    }
  }
}

resource "google_bigquery_dataset" "sales" {
  dataset_id = "sales"

  access {
    role           = "roles/bigquery.dataOwner"
    group_by_email = "data@example.com"
  }
}

resource "google_bigquery_dataset_access" "audit" {
  dataset_id     = "reports"
  role           = "roles/bigquery.dataViewer"
  group_by_email = "audit@example.com"
}
