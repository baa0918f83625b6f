# A token that only configures a provider is never stored.

data "aws_eks_cluster_auth" "main" {
  name = "main"
}

provider "kubernetes" {
  host  = "https://cluster.example.com"
  token = data.aws_eks_cluster_auth.main.token
}
