# The seed changes only when it is created, and the read must wait for that.
resource "aws_secretsmanager_secret_version" "first" {
  secret_id     = "forge-token"
  secret_string = "to be replaced"

  lifecycle {
    ignore_changes = [secret_string]
  }
}

data "aws_secretsmanager_secret_version" "current" {
  secret_id  = "forge-token"
  depends_on = [aws_secretsmanager_secret_version.first]
}

provider "github" {
  token = data.aws_secretsmanager_secret_version.current.secret_string
}
