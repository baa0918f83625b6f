# Version 3 generates no password by default, and the other calls turn generation off or create nothing.

module "old" {
  source   = "terraform-aws-modules/rds/aws"
  version  = "~> 3.0"
  password = var.password
}

module "own" {
  source                      = "terraform-aws-modules/rds/aws"
  version                     = "~> 6.0"
  password                    = var.password
  manage_master_user_password = false
}

module "off" {
  source             = "terraform-aws-modules/rds/aws"
  version            = "~> 6.0"
  password           = var.password
  create_db_instance = false
}

variable "password" {
  sensitive = true
}
