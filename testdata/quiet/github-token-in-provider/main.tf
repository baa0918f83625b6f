# A token that only configures a provider is never stored.

data "github_app_token" "main" {
  app_id          = "123456"
  installation_id = "78910"
  pem_file        = file("app.pem")
}

provider "github" {
  alias = "app"
  token = data.github_app_token.main.token
}
