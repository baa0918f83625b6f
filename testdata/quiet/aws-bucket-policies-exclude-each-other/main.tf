# Only one of the two policies exists at a time.

variable "writable" {
  type = bool
}

resource "aws_s3_bucket" "main" {
  bucket = "example"
}

resource "aws_s3_bucket_policy" "write" {
  count  = var.writable ? 1 : 0
  bucket = aws_s3_bucket.main.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "arn:aws:iam::111122223333:root" }, Action = "s3:PutObject", Resource = "*" }]
  })
}

resource "aws_s3_bucket_policy" "read" {
  count  = var.writable ? 0 : 1
  bucket = aws_s3_bucket.main.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "arn:aws:iam::111122223333:root" }, Action = "s3:GetObject", Resource = "*" }]
  })
}
