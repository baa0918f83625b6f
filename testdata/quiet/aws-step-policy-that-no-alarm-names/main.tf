# Nothing sets the policy off, so the count stays as it is written.
resource "aws_ecs_service" "feed" {
  name          = "feed"
  cluster       = "news"
  desired_count = 2
}

resource "aws_appautoscaling_target" "feed" {
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/news/${aws_ecs_service.feed.name}"
  min_capacity       = 1
  max_capacity       = 4
}

resource "aws_appautoscaling_policy" "grow" {
  resource_id = aws_appautoscaling_target.feed.resource_id

  step_scaling_policy_configuration {
    adjustment_type = "ChangeInCapacity"
  }
}
