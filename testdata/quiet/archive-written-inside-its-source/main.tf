# An archive settles even when it is written into the folder that it packs.

data "archive_file" "main" {
  type        = "zip"
  source_dir  = "${path.module}/app"
  output_path = "${path.module}/app/app.zip"
}

resource "terraform_data" "release" {
  triggers_replace = data.archive_file.main.output_sha256
}
