# A target with every kind of scaling suspended moves nothing.

resource "aws_ecs_service" "mailer" {
  name          = "mailer"
  cluster       = "jobs"
  desired_count = 3
}

resource "aws_dynamodb_table" "outbox" {
  name          = "outbox"
  read_capacity = 4
}

resource "aws_appautoscaling_target" "mailer" {
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/jobs/${aws_ecs_service.mailer.name}"
  min_capacity       = 1
  max_capacity       = 8

  suspended_state {
    dynamic_scaling_in_suspended  = true
    dynamic_scaling_out_suspended = true
    scheduled_scaling_suspended   = true
  }
}

resource "aws_appautoscaling_target" "outbox" {
  scalable_dimension = "dynamodb:table:ReadCapacityUnits"
  resource_id        = "table/${aws_dynamodb_table.outbox.name}"
  min_capacity       = 1
  max_capacity       = 8

  suspended_state {
    dynamic_scaling_in_suspended  = true
    dynamic_scaling_out_suspended = true
    scheduled_scaling_suspended   = true
  }
}
