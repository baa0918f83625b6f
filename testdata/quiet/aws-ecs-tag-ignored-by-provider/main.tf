# The provider hides the tag that ECS adds to the group.

provider "aws" {
  ignore_tags {
    keys = ["AmazonECSManaged"]
  }
}

resource "aws_autoscaling_group" "workers" {
  min_size = 1
  max_size = 10
}

resource "aws_ecs_capacity_provider" "workers" {
  auto_scaling_group_provider {
    auto_scaling_group_arn = aws_autoscaling_group.workers.arn
  }
}
