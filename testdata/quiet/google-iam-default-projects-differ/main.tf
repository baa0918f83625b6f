# The topics have one name, but each provider has its own default project.

provider "google" {
  project = "example-prod"
}

provider "google" {
  alias   = "test"
  project = "example-test"
}

resource "google_pubsub_topic_iam_binding" "prod" {
  topic   = "orders"
  role    = "roles/pubsub.viewer"
  members = ["group:ops@example.com"]
}

resource "google_pubsub_topic_iam_member" "test" {
  provider = google.test
  topic    = "orders"
  role     = "roles/pubsub.viewer"
  member   = "group:audit@example.com"
}
