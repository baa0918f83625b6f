# A repository with no `pages` block does not read its site back.

terraform {
  required_providers {
    github = { source = "integrations/github", version = ">= 6.12.0" }
  }
}

resource "github_repository" "main" {
  name = "docs"
}

resource "github_repository_pages" "main" {
  repository = github_repository.main.name
  build_type = "workflow"
}

resource "github_repository_topics" "main" {
  repository = github_repository.main.name
  topics     = ["docs"]
}

resource "github_branch_default" "main" {
  repository = github_repository.main.name
  branch     = "main"
}
