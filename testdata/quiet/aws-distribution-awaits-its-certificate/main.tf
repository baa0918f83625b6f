# The pipeline passes the certificate that the alias needs.
variable "certificate_arn" {
  default = ""
}

resource "aws_cloudfront_distribution" "site" {
  aliases = ["www.example.com"]

  viewer_certificate {
    acm_certificate_arn            = var.certificate_arn
    cloudfront_default_certificate = var.certificate_arn == ""
    ssl_support_method             = "sni-only"
  }
}
