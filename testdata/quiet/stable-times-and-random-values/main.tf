# These are made once and kept, or follow from constants.

resource "time_static" "created" {}

resource "time_static" "launch" {
  rfc3339 = "2024-03-01T09:00:00+02:00"
}

resource "time_offset" "expiry" {
  offset_days = 30
}

resource "random_id" "suffix" {
  byte_length = 4
}

resource "terraform_data" "main" {
  input = [time_static.created.rfc3339, time_static.launch.unix, time_offset.expiry.rfc3339, random_id.suffix.hex, uuidv5("dns", "example.com")]
}
