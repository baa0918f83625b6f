# These arguments either suppress the other spelling of a key or keep what they were given.

resource "aws_kms_key" "main" {}

resource "aws_kms_alias" "main" {
  name          = "alias/main"
  target_key_id = aws_kms_key.main.arn
}

resource "aws_opensearch_domain" "search" {
  domain_name = "search"

  encrypt_at_rest {
    enabled    = true
    kms_key_id = aws_kms_key.main.key_id
  }
}

resource "aws_sqs_queue" "jobs" {
  kms_master_key_id = aws_kms_alias.main.name
}

resource "aws_db_instance" "main" {
  kms_key_id = aws_kms_alias.main.target_key_arn
}
