# The newest allowed provider accepts a TTL attribute while TTL is off.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 5.0" }
  }
}

module "table" {
  source             = "terraform-aws-modules/dynamodb-table/aws"
  version            = "4.0.1"
  ttl_attribute_name = "expires_at"
}
