//! An expression, among values of every kind, is evaluated, stored, repeated over and reported on.
#![no_main]

const SETTING: &str = r#"
variable "unset" {}
variable "map" { default = { a = 1, b = "x" } }
resource "terraform_data" "other" { count = 2 }
data "aws_vpc" "read" { id = terraform_data.other[0].id }
resource "aws_instance" "stored" { tags = local.value }
resource "terraform_data" "repeated" {
  for_each = local.value
  input    = each.value
}
output "value" { value = local.value }
"#;

libfuzzer_sys::fuzz_target!(|expression: &str| {
    tfsettle_fuzz::check(&format!("{SETTING}locals {{\n  value = {expression}\n}}\n"));
});
