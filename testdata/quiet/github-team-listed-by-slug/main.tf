# The team is in the full list by its slug, and the owner is a maintainer.

resource "github_team" "main" {
  name = "writers"
}

resource "github_repository_collaborators" "main" {
  repository = "docs"

  team {
    team_id = github_team.main.slug
  }
}

resource "github_team_repository" "main" {
  repository = "docs"
  team_id    = github_team.main.id
}

resource "github_membership" "main" {
  username = "sam-example"
  role     = "admin"
}

resource "github_team_members" "main" {
  team_id = github_team.main.id

  members {
    username = "sam-example"
    role     = "maintainer"
  }

  members {
    username = "robin-example"
  }
}
