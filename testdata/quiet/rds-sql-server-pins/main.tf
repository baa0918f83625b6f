# It is not established that RDS upgrades SQL Server by itself, so these are only hints.

resource "aws_db_instance" "payroll" {
  engine         = "sqlserver-ee"
  engine_version = "16.00.4165.4.v1"
}

resource "aws_db_instance" "payroll_replica" {
  replicate_source_db = aws_db_instance.payroll.identifier
  engine_version      = "16.00.4165.4.v1"
}

module "stock" {
  source         = "terraform-aws-modules/rds/aws"
  version        = "~> 7.0"
  engine         = "sqlserver-ex"
  engine_version = "16.00.4165.4.v1"
}

module "archive" {
  source            = "github.com/ministryofjustice/cloud-platform-terraform-rds-instance?ref=9.2.0"
  db_engine         = "sqlserver-web"
  db_engine_version = "16.00.4165.4.v1"
  rds_family        = "sqlserver-web-16.0"
}
