"""Generated inputs for the benchmark: a monorepo, and shapes that grow along one line."""

from collections.abc import Callable
from pathlib import Path

SERVICE = """
variable "name" {
  type = string
}

variable "queues" {
  type    = map(object({ delay = optional(number, 0) }))
  default = {}
}

variable "tags" {
  type = map(string)
}

resource "aws_sqs_queue" "this" {
  for_each      = var.queues
  name          = "${var.name}-${each.key}"
  delay_seconds = each.value.delay
  tags          = merge(var.tags, { Queue = each.key })
}

data "aws_iam_policy_document" "send" {
  statement {
    actions   = ["sqs:SendMessage"]
    resources = [for queue in aws_sqs_queue.this : queue.arn]
  }
}

resource "aws_iam_policy" "send" {
  name   = "${var.name}-send"
  policy = data.aws_iam_policy_document.send.json
}
"""

SMALL_ROOT = """terraform {
  backend "s3" {}
}

variable "name" {
  default = "assets"
}

resource "aws_s3_bucket" "assets" {
  bucket = var.name
  tags   = { Deployed = timestamp() }
}

data "aws_s3_bucket" "assets" {
  bucket = aws_s3_bucket.assets.id
}

output "arn" {
  value = data.aws_s3_bucket.assets.arn
}
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def security_group(number: int) -> str:
    return f"""
resource "aws_security_group" "group_{number}" {{
  name = "${{local.name}}-{number}"
  tags = merge(local.tags, {{ Number = {number} }})
}}

resource "aws_vpc_security_group_ingress_rule" "rule_{number}" {{
  security_group_id = aws_security_group.group_{number}.id
  cidr_ipv4         = cidrsubnet("10.0.0.0/8", 16, {number})
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
}}
"""


def root(folder: Path, groups: int, is_restless: bool = False) -> None:
    stamp = "timestamp()" if is_restless else '"never"'
    settings = f"""terraform {{
  backend "s3" {{}}
}}

locals {{
  name = "{folder.name}"
  tags = {{ Team = local.name, Deployed = {stamp} }}
}}
"""
    write(folder / "settings.tf", settings)
    write(folder / "network.tf", "".join(security_group(number) for number in range(groups)))


def monorepo(folder: Path, roots: int) -> None:
    """Each root calls one shared module, and one in twenty never settles."""
    call = """module "service" {
  source = "../../modules/service"
  name   = local.name
  queues = { jobs = {}, retries = { delay = 60 } }
  tags   = local.tags
}
"""
    write(folder / "modules/service/main.tf", SERVICE)
    for number in range(roots):
        root(folder / f"roots/team-{number}", groups=15, is_restless=number % 20 == 0)
        write(folder / f"roots/team-{number}/service.tf", call)


def resources(folder: Path, count: int) -> None:
    root(folder, groups=count // 2, is_restless=True)


def chain(folder: Path, count: int) -> None:
    """One volatile value is handed from each resource to the next."""
    inputs = ["timestamp()", *(f"terraform_data.link_{number}.input" for number in range(count - 1))]
    blocks = (f'resource "terraform_data" "link_{at}" {{ input = {value} }}\n' for at, value in enumerate(inputs))
    write(folder / "main.tf", "".join(blocks))


def instances(folder: Path, count: int) -> None:
    text = f"""
resource "terraform_data" "stamp" {{
  count = {count // 2}
  input = timestamp()
}}

resource "aws_instance" "server" {{
  count = {count // 2}
  tags  = {{ Name = "server-${{count.index}}" }}
  lifecycle {{
    replace_triggered_by = [terraform_data.stamp[count.index]]
  }}
}}
"""
    write(folder / "main.tf", text)


def depth(folder: Path, levels: int) -> None:
    """Every level passes the tags on to the next."""

    def call(source: str, scope: str) -> str:
        return f'module "inner" {{\n  source = "{source}"\n  name = {scope}.name\n  tags = {scope}.tags\n}}\n'

    root(folder, groups=1, is_restless=True)
    write(folder / "call.tf", call("./modules/level-0", "local"))
    own = "locals {\n  name = var.name\n  tags = var.tags\n}\n" + "".join(map(security_group, range(10)))
    for level in range(levels):
        inner = call(f"../level-{level + 1}", "var") if level + 1 < levels else ""
        write(folder / f"modules/level-{level}/main.tf", SERVICE + own + inner)


# Each shape, with the smaller of the two sizes at which it is run.
SHAPES: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "roots": (monorepo, 300),
    "resources in a root": (resources, 2000),
    "resources in a chain": (chain, 2000),
    "instances": (instances, 5000),
    "module depth": (depth, 20),
}
