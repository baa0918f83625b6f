# Unlike the Aurora module, the RDS module creates no monitoring role by default.

module "rds" {
  source              = "terraform-aws-modules/rds/aws"
  version             = "~> 6.0"
  monitoring_interval = 60
  monitoring_role_arn = "arn:aws:iam::111122223333:role/shared"
}
