# The provider normalises the case and the final dot of DNS names.

resource "aws_route53_zone" "main" {
  name = "Example.com."
}

resource "aws_route53_record" "www" {
  zone_id = aws_route53_zone.main.zone_id
  name    = "WWW.example.com."
  type    = "A"

  alias {
    name                   = "Web-1.eu-west-1.elb.amazonaws.com."
    zone_id                = "Z32O12XQLNTSW2"
    evaluate_target_health = false
  }
}
