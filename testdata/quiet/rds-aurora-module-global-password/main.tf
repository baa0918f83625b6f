# From 10.0 a member of a global cluster uses the password it is given.

module "aurora" {
  source                     = "terraform-aws-modules/rds-aurora/aws"
  version                    = "~> 10.0"
  global_cluster_identifier  = "orders"
  master_password_wo         = var.password
  master_password_wo_version = 1
}

variable "password" {
  sensitive = true
}
