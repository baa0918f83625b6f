# A read is known at plan, and the month in it is the same for weeks.
data "external" "clock" {
  program = ["date", "-u", "+{\"now\":\"%FT%TZ\"}"]
}

resource "terraform_data" "billing_period" {
  input = formatdate("YYYY-MM", data.external.clock.result.now)
}
