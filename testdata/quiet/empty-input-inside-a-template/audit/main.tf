variable "bucket_arn" {}

variable "to_bucket" {
  default = false
}

resource "aws_cloudwatch_log_group" "flows" {}

resource "aws_flow_log" "flows" {
  log_destination = var.to_bucket ? "${var.bucket_arn}/flows" : aws_cloudwatch_log_group.flows.arn
}
