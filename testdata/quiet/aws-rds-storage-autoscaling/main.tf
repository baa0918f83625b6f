# Storage that has grown is not a change while max_allocated_storage is larger.

resource "aws_db_instance" "main" {
  engine                = "postgres"
  allocated_storage     = 20
  max_allocated_storage = 200
}
