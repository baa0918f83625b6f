# From 6.59.0 the provider ignores a cluster version that is older than the running one.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.59" }
  }
}

resource "aws_rds_cluster" "ledger" {
  engine         = "aurora-postgresql"
  engine_version = "15.7"
}

resource "aws_rds_cluster_instance" "ledger" {
  cluster_identifier = aws_rds_cluster.ledger.id
}

module "catalogue" {
  source         = "terraform-aws-modules/rds-aurora/aws"
  version        = "~> 10.0"
  engine         = "aurora-mysql"
  engine_version = "8.0.mysql_aurora.3.08.2"
  instances      = { writer = {} }
}

module "reports" {
  source         = "github.com/ministryofjustice/cloud-platform-terraform-rds-aurora?ref=4.3.0"
  engine         = "aurora-postgresql"
  engine_version = "15.7"
}
