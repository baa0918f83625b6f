# Policies are compared by meaning, so whitespace and key order do not matter.

resource "aws_iam_policy" "read" {
  name   = "read"
  policy = "{ \"Statement\": [ {\"Resource\":\"*\",   \"Effect\":\"Allow\", \"Action\":\"s3:GetObject\"} ], \"Version\":\"2012-10-17\" }"
}
