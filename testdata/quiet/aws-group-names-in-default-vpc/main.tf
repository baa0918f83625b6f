# Group names are read back for an instance in the default VPC.

resource "aws_security_group" "web" {
  name = "web"
}

resource "aws_instance" "web" {
  instance_type   = "t3.micro"
  security_groups = [aws_security_group.web.name]
}
