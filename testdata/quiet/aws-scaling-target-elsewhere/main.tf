# Each scaling target has no room to move, or scales something whose size is not pinned.

resource "aws_ecs_service" "api" {
  name          = "api"
  desired_count = 2
}

resource "aws_ecs_service" "cron" {
  name          = "cron"
  desired_count = 1
}

resource "aws_appautoscaling_target" "api" {
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/main/${aws_ecs_service.api.name}"
  min_capacity       = 2
  max_capacity       = 2
}

resource "aws_appautoscaling_target" "worker" {
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/main/worker"
  min_capacity       = 1
  max_capacity       = 9
}

resource "aws_dynamodb_table" "orders" {
  name           = "orders"
  read_capacity  = 5
  write_capacity = 5

  lifecycle {
    ignore_changes = [read_capacity]
  }
}

resource "aws_appautoscaling_target" "orders" {
  scalable_dimension = "dynamodb:table:ReadCapacityUnits"
  resource_id        = "table/${aws_dynamodb_table.orders.name}"
  min_capacity       = 5
  max_capacity       = 50
}
