# From provider 5.1.0 a group that omits `target_group_arns` leaves attachments alone.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 5.1" }
  }
}

resource "aws_autoscaling_group" "web" {
  min_size = 1
  max_size = 3
}

resource "aws_lb_target_group" "web" {
  name = "web"
}

resource "aws_autoscaling_attachment" "web" {
  autoscaling_group_name = aws_autoscaling_group.web.name
  lb_target_group_arn    = aws_lb_target_group.web.arn
}
