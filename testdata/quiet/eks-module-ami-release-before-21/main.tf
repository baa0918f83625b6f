# Before 21.0 the module follows the latest AMI only when asked to.

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"

  eks_managed_node_groups = {
    main = {
      ami_release_version = "1.30.0-20240703"
    }
  }
}
