# Each account has its own tags on a shared subnet, and cannot see the other's.

provider "aws" {
  profile = "network"
}

provider "aws" {
  alias   = "workload"
  profile = "workload"
}

resource "aws_subnet" "shared" {
  vpc_id     = "vpc-0f1e2d3c"
  cidr_block = "10.40.0.0/24"
}

resource "aws_ec2_tag" "workload_name" {
  provider    = aws.workload
  resource_id = aws_subnet.shared.id
  key         = "Name"
  value       = "private-a"
}
