# A policy cannot resize a group whose bounds are equal.

module "group" {
  source           = "terraform-aws-modules/autoscaling/aws"
  version          = "~> 9.0"
  min_size         = 2
  max_size         = 2
  desired_capacity = 2

  scaling_policies = {
    cpu = { policy_type = "TargetTrackingScaling" }
  }
}
