# The provider never reads a key that starts with `aws:` into `tags`.

resource "aws_transfer_server" "main" {
  protocols = ["SFTP"]
}

resource "aws_transfer_tag" "hostname" {
  resource_arn = aws_transfer_server.main.arn
  key          = "aws:transfer:customHostname"
  value        = "sftp.example.com"
}
