# The resources for a single membership ignore the case of a login.

terraform {
  required_providers {
    github = { source = "integrations/github", version = "6.13.0" }
  }
}

resource "github_membership" "main" {
  username = "SamExample"
  role     = "member"
}

resource "github_team_membership" "main" {
  team_id  = "platform"
  username = "SamExample"
}
