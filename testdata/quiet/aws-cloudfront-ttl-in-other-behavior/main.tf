# The behavior with TTLs is not the one with a cache policy.

resource "aws_cloudfront_distribution" "site" {
  ordered_cache_behavior {
    path_pattern    = "/api/*"
    cache_policy_id = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
    default_ttl     = 0
  }

  ordered_cache_behavior {
    path_pattern = "/static/*"
    default_ttl  = 3600
  }
}
