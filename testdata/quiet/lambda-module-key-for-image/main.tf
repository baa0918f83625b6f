# Lambda also uses the key for a container image, so it keeps it without environment variables.

module "lambda" {
  source         = "terraform-aws-modules/lambda/aws"
  version        = "~> 8.0"
  create_package = false
  package_type   = "Image"
  kms_key_arn    = aws_kms_key.images.arn
}

resource "aws_kms_key" "images" {}
