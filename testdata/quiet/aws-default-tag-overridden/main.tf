# Another value for a default tag is an override, even in provider 4.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 4.67" }
  }
}

provider "aws" {
  region = "us-east-1"

  default_tags {
    tags = { Team = "platform" }
  }
}

resource "aws_sqs_queue" "jobs" {
  name = "jobs"
  tags = { Team = "data" }
}
