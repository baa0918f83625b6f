# MariaDB and SQL Server have two-part major versions, only Oracle changes the case of a name, and "false" is false.

module "mariadb" {
  source            = "github.com/ministryofjustice/cloud-platform-terraform-rds-instance?ref=9.2.0"
  db_engine         = "mariadb"
  db_engine_version = "10.11"
  db_name           = "orders"
  rds_family        = "mariadb10.11"
}

module "replica" {
  source              = "github.com/ministryofjustice/cloud-platform-terraform-rds-instance?ref=9.2.0"
  db_engine_version   = "10.11"
  rds_family          = "mariadb10.11"
  replicate_source_db = module.mariadb.db_identifier
}

module "sqlserver" {
  source            = "github.com/ministryofjustice/cloud-platform-terraform-rds-instance?ref=9.2.0"
  db_engine         = "sqlserver-web"
  db_engine_version = "16.00"
  rds_family        = "sqlserver-web-16.0"
}

module "held" {
  source                      = "github.com/ministryofjustice/cloud-platform-terraform-rds-instance?ref=9.2.0"
  allow_minor_version_upgrade = "false"
  db_engine_version           = "16.4"
  rds_family                  = "postgres16"
}
