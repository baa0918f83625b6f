# A group that omits desired_capacity leaves it to the scaling policy.

resource "aws_autoscaling_group" "workers" {
  min_size = 1
  max_size = 10
}

resource "aws_autoscaling_policy" "cpu" {
  autoscaling_group_name = aws_autoscaling_group.workers.name
  policy_type            = "TargetTrackingScaling"
}
