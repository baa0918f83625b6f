resource "aws_kms_key" "objects" {}

output "name" {
  value = "archive"
}

output "kms_key_id" {
  value = aws_kms_key.objects.key_id
}
