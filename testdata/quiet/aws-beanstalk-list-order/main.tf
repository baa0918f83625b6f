# Beanstalk lists are sorted before they are compared, and free text may have spaces after commas.

resource "aws_elastic_beanstalk_environment" "web" {
  setting {
    namespace = "aws:ec2:vpc"
    name      = "Subnets"
    value     = "subnet-4e5f6a7b,subnet-0a1b2c3d"
  }

  setting {
    namespace = "aws:elasticbeanstalk:application:environment"
    name      = "GREETING"
    value     = "Hello, world"
  }
}
