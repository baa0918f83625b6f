# Each plural resource lists the object that the singular one declares.

resource "google_access_context_manager_access_levels" "all" {
  parent = "accessPolicies/42"

  access_levels {
    name  = "accessPolicies/42/accessLevels/lab"
    title = "lab"
  }
}

resource "google_access_context_manager_access_level" "lab" {
  parent = "accessPolicies/42"
  name   = "accessPolicies/42/accessLevels/lab"
  title  = "lab"
}

resource "google_access_context_manager_service_perimeters" "all" {
  parent = "accessPolicies/42"

  service_perimeters {
    name  = "accessPolicies/42/servicePerimeters/lab"
    title = "lab"
  }
}

resource "google_access_context_manager_service_perimeter" "lab" {
  parent = "accessPolicies/42"
  name   = "accessPolicies/42/servicePerimeters/lab"
  title  = "lab"
}
