# Each of these is given the project number that the API reads back.

resource "google_project" "shop" {
  name       = "Shop"
  project_id = "example-shop"
}

resource "google_billing_budget" "shop" {
  budget_filter {
    projects = ["projects/${google_project.shop.number}"]
  }
}

resource "google_tags_tag_binding" "prod" {
  parent    = "//cloudresourcemanager.googleapis.com/projects/${google_project.shop.number}"
  tag_value = "tagValues/456"
}
