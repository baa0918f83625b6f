# Repeating a default tag is harmless from provider 5.0, and on volumes from 5.71.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 5.72" }
  }
}

provider "aws" {
  region = "us-east-1"

  default_tags {
    tags = { Team = "platform" }
  }
}

resource "aws_instance" "web" {
  ami           = "ami-0a1b2c3d"
  instance_type = "t3.micro"
  tags          = { Name = "web", Team = "platform" }
  volume_tags   = { Name = "web", Team = "platform" }
}
