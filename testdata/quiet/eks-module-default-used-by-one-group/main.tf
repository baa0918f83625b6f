# One node group has no custom launch template, so the default disk size is used.

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"

  eks_managed_node_group_defaults = {
    disk_size = 100
  }

  eks_managed_node_groups = {
    custom = {}
    plain  = { use_custom_launch_template = false }
  }
}
