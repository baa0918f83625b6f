# An MD5 etag matches wherever the object is not encrypted with KMS.

resource "aws_s3_bucket" "plain" {}

resource "aws_s3_bucket" "secret" {}

resource "aws_s3_bucket_server_side_encryption_configuration" "secret" {
  bucket = aws_s3_bucket.secret.id

  rule {
    apply_server_side_encryption_by_default {
      sse_algorithm = "aws:kms"
    }
  }
}

resource "aws_s3_object" "other_bucket" {
  bucket  = aws_s3_bucket.plain.id
  key     = "a"
  content = "a"
  etag    = md5("a")
}

resource "aws_s3_object" "own_encryption" {
  bucket                 = aws_s3_bucket.secret.id
  key                    = "b"
  content                = "b"
  etag                   = md5("b")
  server_side_encryption = "AES256"
}
