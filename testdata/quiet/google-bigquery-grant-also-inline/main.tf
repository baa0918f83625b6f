# Each separate grant is also an `access` block, though the role or the member is spelled differently.

resource "google_service_account" "etl" {
  account_id = "nightly-etl"
}

resource "google_bigquery_dataset" "orders" {
  dataset_id = "orders"

  access {
    role          = "WRITER"
    user_by_email = google_service_account.etl.email
  }

  access {
    role           = "READER"
    group_by_email = "finance@example.com"
  }

  access {
    role   = "roles/bigquery.metadataViewer"
    domain = "example.com"
  }
}

resource "google_bigquery_dataset_iam_member" "etl" {
  dataset_id = google_bigquery_dataset.orders.dataset_id
  role       = "roles/bigquery.dataEditor"
  member     = google_service_account.etl.member
}

resource "google_bigquery_dataset_iam_binding" "staff" {
  dataset_id = google_bigquery_dataset.orders.dataset_id
  role       = "roles/bigquery.metadataViewer"
  members    = ["domain:example.com"]
}

resource "google_bigquery_dataset_access" "finance" {
  dataset_id     = google_bigquery_dataset.orders.dataset_id
  role           = "roles/bigquery.dataViewer"
  group_by_email = "finance@example.com"
}
