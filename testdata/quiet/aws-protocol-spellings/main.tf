# Protocol numbers and lower-case listener protocols are normalised.

resource "aws_security_group_rule" "https" {
  security_group_id = "sg-0a1b2c3d"
  type              = "ingress"
  protocol          = "6"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["10.0.0.0/8"]
}

resource "aws_network_acl_rule" "https" {
  network_acl_id = "acl-0a1b2c3d"
  rule_number    = 100
  rule_action    = "allow"
  protocol       = "tcp"
}

resource "aws_lb_listener" "web" {
  port     = 80
  protocol = "http"
}
