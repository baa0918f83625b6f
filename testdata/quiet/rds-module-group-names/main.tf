# The module gives these names to the groups it creates, so they are not ignored.

module "rds" {
  source                 = "terraform-aws-modules/rds/aws"
  version                = "~> 6.0"
  create_db_subnet_group = true
  db_subnet_group_name   = "orders"
  option_group_name      = "orders"
  parameter_group_name   = "orders"
}
