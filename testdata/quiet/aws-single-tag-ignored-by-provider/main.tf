# The provider hides the separate tag from the VPC.

provider "aws" {
  region = "us-east-1"

  ignore_tags {
    keys = ["Team"]
  }
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_ec2_tag" "team" {
  resource_id = aws_vpc.main.id
  key         = "Team"
  value       = "platform"
}
