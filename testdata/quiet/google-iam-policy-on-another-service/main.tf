# The policies and the grants are on different Cloud Run services of one region.

variable "stage" {}

resource "google_cloud_run_service_iam_policy" "shop" {
  location    = "europe-west1"
  service     = "shop"
  policy_data = jsonencode({ bindings = [{ role = "roles/run.invoker", members = ["allUsers"] }] })
}

resource "google_cloud_run_service_iam_member" "invoices" {
  location = "europe-west1"
  service  = "invoices"
  role     = "roles/run.invoker"
  member   = "group:billing@example.com"
}

resource "google_cloud_run_service_iam_policy" "blog" {
  location    = "europe-west4"
  service     = "${var.stage}-blog"
  policy_data = jsonencode({ bindings = [{ role = "roles/run.invoker", members = ["allUsers"] }] })
}

resource "google_cloud_run_service_iam_member" "refunds" {
  location = "europe-west4"
  service  = "${var.stage}-refunds"
  role     = "roles/run.invoker"
  member   = "group:billing@example.com"
}
