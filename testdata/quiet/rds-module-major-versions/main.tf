# Each version is a prefix of what RDS reports, or automatic upgrades are off.

module "mysql" {
  source         = "terraform-aws-modules/rds/aws"
  version        = "~> 6.0"
  engine         = "mysql"
  engine_version = "8.0"
}

module "mariadb" {
  source         = "terraform-aws-modules/rds/aws"
  version        = "~> 6.0"
  engine         = "mariadb"
  engine_version = "10.11"
}

module "sqlserver" {
  source         = "terraform-aws-modules/rds/aws"
  version        = "~> 6.0"
  engine         = "sqlserver-se"
  engine_version = "16.00"
}

module "old_postgres" {
  source         = "terraform-aws-modules/rds/aws"
  version        = "~> 6.0"
  engine         = "postgres"
  engine_version = "9.6"
}

module "held" {
  source                     = "terraform-aws-modules/rds/aws"
  version                    = "~> 6.0"
  engine                     = "postgres"
  engine_version             = "16.4"
  auto_minor_version_upgrade = false
}
