# There is no third zone for RDS to add.

resource "aws_rds_cluster" "west" {
  engine             = "aurora-postgresql"
  availability_zones = ["us-west-1a", "us-west-1c"]
}
