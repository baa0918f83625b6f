# The TTL and the cache policy are on different behaviours, and before 6.0 the default protocol suits the default certificate.

module "cdn" {
  source                 = "terraform-aws-modules/cloudfront/aws"
  version                = "~> 5.0"
  ordered_cache_behavior = [{ default_ttl = 60 }, { cache_policy_name = "Managed-CachingDisabled", default_ttl = 0 }]
  viewer_certificate     = { cloudfront_default_certificate = true }
}
