variable "archive" {}

resource "aws_kms_key" "this" {}

resource "aws_sqs_queue" "jobs" {
  name              = "${var.archive.name}-jobs"
  kms_master_key_id = aws_kms_key.this.key_id
}
