# The module always ignores changes to the desired count.

module "service" {
  source                   = "terraform-aws-modules/ecs/aws//modules/service"
  version                  = "~> 6.0"
  desired_count            = 2
  autoscaling_min_capacity = 1
  autoscaling_max_capacity = 10
}
