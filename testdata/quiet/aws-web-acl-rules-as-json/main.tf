# The provider reads no rules back for a web ACL that has `rule_json`, so it plans nothing for the added one.

resource "aws_wafv2_web_acl" "edge" {
  name      = "edge"
  scope     = "REGIONAL"
  rule_json = jsonencode([{ Name = "throttle", Priority = 1 }])
}

resource "aws_wafv2_web_acl_rule" "bots" {
  web_acl_arn = aws_wafv2_web_acl.edge.arn
  name        = "bots"
  priority    = 2
}
