# Two resources that write the same bytes to one file both stay satisfied, and a short file mode is fine.

resource "local_file" "first" {
  filename        = "${path.module}/notice.txt"
  content         = "generated"
  file_permission = "644"
}

resource "local_file" "second" {
  filename        = "${path.module}/notice.txt"
  content         = "generated"
  file_permission = "644"
}
