# Each version is a prefix of every release that RDS may upgrade to, however many dots it has.

module "ledger" {
  source         = "terraform-aws-modules/rds/aws"
  version        = "~> 7.0"
  engine         = "oracle-ee"
  engine_version = "19.0.0.0"
}

module "archive" {
  source            = "github.com/ministryofjustice/cloud-platform-terraform-rds-instance?ref=9.2.0"
  db_engine         = "oracle-se2"
  db_engine_version = "12.1.0.2"
}

resource "aws_db_instance" "stock" {
  engine         = "oracle-se2"
  engine_version = "19"
}

resource "aws_db_instance" "payroll" {
  engine         = "sqlserver-se"
  engine_version = "15.00"
}
