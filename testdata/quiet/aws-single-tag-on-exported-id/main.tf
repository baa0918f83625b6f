# The tag is on the VPC's main route table, which nothing here manages.

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_ec2_tag" "name" {
  resource_id = aws_vpc.main.main_route_table_id
  key         = "Name"
  value       = "main"
}
