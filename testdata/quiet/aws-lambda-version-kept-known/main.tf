# The provider plans `version` as unknown whenever the code changes, and the entry prevents that.

resource "aws_lambda_function" "thumbnails" {
  function_name = "thumbnails"
  s3_bucket     = "artefacts"
  s3_key        = "thumbnails.zip"
  publish       = true

  lifecycle {
    ignore_changes = [version, qualified_arn]
  }
}
