# These arguments are sets, which have no order.

resource "aws_lb" "web" {
  subnets         = ["subnet-4e5f6a7b", "subnet-0a1b2c3d"]
  security_groups = ["sg-4e5f6a7b", "sg-0a1b2c3d"]
}

resource "aws_cloudfront_distribution" "site" {
  origin {
    origin_id   = "web"
    domain_name = "web.example.com"
  }

  origin {
    origin_id   = "api"
    domain_name = "api.example.com"
  }

  default_cache_behavior {
    allowed_methods = ["OPTIONS", "HEAD", "GET"]
  }
}
