# An Auto Scaling group stores `$Latest` as written. Only managed node groups turn it into a number.

module "group" {
  source                  = "terraform-aws-modules/autoscaling/aws"
  version                 = "~> 9.0"
  launch_template_version = "$Latest"
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"

  self_managed_node_groups = {
    main = {
      launch_template_version = "$Latest"
    }
  }
}
