# From provider 5.51.0, source_code_hash is only a trigger, so any digest will do.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 5.51" }
  }
}

resource "aws_lambda_function" "job" {
  function_name    = "job"
  filename         = "job.zip"
  source_code_hash = filemd5("job.zip")
}
