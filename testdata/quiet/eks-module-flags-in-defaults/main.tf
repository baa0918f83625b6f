# The flags that make these inputs count are set once, in the defaults for all node groups.

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"

  eks_managed_node_group_defaults = {
    create_iam_role            = false
    use_custom_launch_template = false
  }

  eks_managed_node_groups = {
    main = {
      disk_size    = 100
      iam_role_arn = "arn:aws:iam::111122223333:role/shared"
    }
  }
}
