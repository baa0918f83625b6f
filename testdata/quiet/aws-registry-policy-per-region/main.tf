# Each region has a registry of its own.

resource "aws_ecr_registry_policy" "east" {
  region = "us-east-1"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "arn:aws:iam::111122223333:root" }, Action = "ecr:ReplicateImage", Resource = "*" }]
  })
}

resource "aws_ecr_registry_policy" "west" {
  region = "us-west-2"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "arn:aws:iam::111122223333:root" }, Action = "ecr:CreateRepository", Resource = "*" }]
  })
}
