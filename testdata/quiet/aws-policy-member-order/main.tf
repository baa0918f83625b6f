# The order of a policy's statements and actions, and one element without its list, do not matter.

resource "aws_iam_policy" "read" {
  name = "read"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      { Sid = "", Effect = "Allow", Action = ["s3:PutObject", "s3:GetObject"], Resource = ["*"] },
      { Effect = "Deny", Action = "s3:*", Resource = "*", Condition = { Bool = { "aws:SecureTransport" = false } } },
    ]
  })
}
