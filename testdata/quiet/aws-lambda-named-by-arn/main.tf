# A function may be named by its ARN, and a principal may be a service.

resource "aws_lambda_function" "job" {
  function_name = "job"
}

resource "aws_lambda_permission" "events" {
  function_name  = aws_lambda_function.job.arn
  action         = "lambda:InvokeFunction"
  principal      = "events.amazonaws.com"
  source_account = "111122223333"
}

resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = aws_lambda_function.job.arn
  function_version = "1"
}
