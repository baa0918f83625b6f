# From provider 5, defaults that the API adds to a dashboard are not a diff.

terraform {
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 5.0"
    }
  }
}

resource "google_monitoring_dashboard" "web" {
  dashboard_json = jsonencode({ displayName = "Web" })
}
