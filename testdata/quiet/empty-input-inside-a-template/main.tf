# Nothing is passed, so nothing is dropped.
module "audit" {
  source     = "./audit"
  bucket_arn = ""
}
