# A version prefix is kept when RDS upgrades, and a full version is safe with upgrades off.

resource "aws_db_instance" "postgres" {
  engine         = "postgres"
  engine_version = "16"
}

resource "aws_db_instance" "mysql" {
  engine         = "mysql"
  engine_version = "8.0"
}

resource "aws_db_instance" "mariadb" {
  engine         = "mariadb"
  engine_version = "10.11"
}

resource "aws_db_instance" "pinned" {
  engine                     = "postgres"
  engine_version             = "16.4"
  auto_minor_version_upgrade = false
}
