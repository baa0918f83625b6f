# Each rule resource stands for one of the inline rules, as it does halfway through a move by import.

resource "aws_security_group" "nodes" {
  name = "nodes"

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.8.0.0/16"]
  }

  ingress {
    protocol  = "udp"
    from_port = 53
    to_port   = 53
    self      = true
  }

  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group_rule" "protocol_by_number" {
  security_group_id = aws_security_group.nodes.id
  type              = "ingress"
  protocol          = "6"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["10.8.0.0/16"]
}

resource "aws_vpc_security_group_ingress_rule" "self_by_id" {
  security_group_id            = aws_security_group.nodes.id
  ip_protocol                  = "udp"
  from_port                    = 53
  to_port                      = 53
  referenced_security_group_id = aws_security_group.nodes.id
}

resource "aws_vpc_security_group_egress_rule" "no_ports" {
  security_group_id = aws_security_group.nodes.id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}
