# The provider suppresses or normalises each of these spellings.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

resource "aws_iam_openid_connect_provider" "login" {
  url            = "https://login.example.com"
  client_id_list = ["web", "mobile"]
}

resource "aws_ssm_parameter" "level" {
  name  = "/app/level"
  type  = "String"
  tier  = "Intelligent-Tiering"
  value = "info"
}

resource "aws_db_instance" "main" {
  engine             = "MySQL"
  db_name            = "orders"
  maintenance_window = "Mon:00:00-Mon:03:00"
}
