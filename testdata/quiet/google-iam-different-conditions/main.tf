# A role with another condition is another binding.

resource "google_project_iam_binding" "viewers" {
  project = "example-prod"
  role    = "roles/viewer"
  members = ["group:ops@example.com"]
}

resource "google_project_iam_binding" "short" {
  project = "example-prod"
  role    = "roles/viewer"
  members = ["group:audit@example.com"]

  condition {
    title      = "until-2031"
    expression = "request.time < timestamp('2031-01-01T00:00:00Z')"
  }
}

resource "google_project_iam_binding" "long" {
  project = "example-prod"
  role    = "roles/viewer"
  members = ["group:ops@example.com"]

  condition {
    title      = "until-2032"
    expression = "request.time < timestamp('2032-01-01T00:00:00Z')"
  }
}

resource "google_project_iam_member" "guest" {
  project = "example-prod"
  role    = "roles/viewer"
  member  = "user:guest@example.com"

  condition {
    title      = "until-2033"
    expression = "request.time < timestamp('2033-01-01T00:00:00Z')"
  }
}
