# Container definitions are reduced before they are compared, so defaults and the order of variables do not matter.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 5.0" }
  }
}

resource "aws_ecs_task_definition" "api" {
  family       = "api"
  network_mode = "awsvpc"
  container_definitions = jsonencode([{
    name         = "api"
    image        = "api:1"
    portMappings = [{ containerPort = 8080 }]
    mountPoints  = []
    environment  = [{ name = "ZONE", value = "a" }, { name = "LEVEL", value = "info" }]
  }])
}
