# The worker needs only the ARN of the archive's key. Its own key is for its queue.
module "archive" {
  source = "./archive"
}

module "worker" {
  source  = "./worker"
  archive = module.archive
}
