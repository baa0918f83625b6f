# The module adds its own security group to yours, and does not replace them.

module "alb" {
  source          = "terraform-aws-modules/alb/aws"
  version         = "~> 9.0"
  security_groups = ["sg-0123456789abcdef0"]
}
