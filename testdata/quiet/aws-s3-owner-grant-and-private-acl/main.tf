# The only inline grant is the one that a private ACL stands for.

data "aws_canonical_user_id" "owner" {}

resource "aws_s3_bucket" "reports" {
  bucket = "example-reports"

  grant {
    id          = data.aws_canonical_user_id.owner.id
    type        = "CanonicalUser"
    permissions = ["FULL_CONTROL"]
  }
}

resource "aws_s3_bucket_acl" "reports" {
  bucket = aws_s3_bucket.reports.id
  acl    = "private"
}
