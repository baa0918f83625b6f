"""Reads provider schemas from the providers installed under a conda prefix."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Provider:
    name: str
    version: str
    resources: Json
    data_sources: Json
    configuration: Json


def mirror_configuration(plugins: Path) -> str:
    return f'provider_installation {{\n  filesystem_mirror {{ path = "{plugins}" }}\n}}\n'


def installed(prefix: Path) -> Iterator[Provider]:
    for folder in sorted(prefix.glob("plugins/*/*/*"), key=lambda path: path.name):
        version = max(path.name for path in folder.iterdir())
        cached = prefix / "schemas" / f"{folder.name}-{version}.json"
        if not cached.exists():
            cached.parent.mkdir(exist_ok=True)
            cached.write_text(dump(prefix, f"{folder.parent.name}/{folder.name}"))
        (schema,) = json.loads(cached.read_text())["provider_schemas"].values()
        yield Provider(
            folder.name,
            version,
            schema.get("resource_schemas", {}),
            schema.get("data_source_schemas", {}),
            schema["provider"],
        )


def dump(prefix: Path, source: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "cli.tfrc").write_text(mirror_configuration(prefix / "plugins"))
        (root / "main.tf").write_text(f'terraform {{\n required_providers {{\n p = {{ source = "{source}" }}\n}}\n}}\n')
        env = {"HOME": scratch, "TF_CLI_CONFIG_FILE": str(root / "cli.tfrc"), "CHECKPOINT_DISABLE": "1"}

        def terraform(*arguments: str) -> str:
            command = ["/usr/bin/unshare", "-rn", str(prefix / "bin/terraform"), *arguments]
            return subprocess.run(command, cwd=root, env=env, check=True, capture_output=True, text=True).stdout

        terraform("init")
        return terraform("providers", "schema", "-json")


def members(block: Json) -> Iterator[tuple[str, Json, Json | None]]:
    """Each attribute or nested block of `block`: its name, its description, and its own block if it has one."""
    for name, attribute in block.get("attributes", {}).items():
        yield name, attribute, attribute.get("nested_type") or as_block(attribute.get("type"))
    for name, nested in block.get("block_types", {}).items():
        yield name, nested, nested["block"]


def as_block(kind: Any) -> Json | None:
    """A list of objects can be written as blocks."""
    match kind:
        case ["list" | "set", ["object", fields]] | ["object", fields]:
            return {"attributes": {name: {"type": inner, "optional": True} for name, inner in fields.items()}}
    return None


def is_map(attribute: Json) -> bool:
    kind = attribute.get("type")
    nesting: str = attribute.get("nested_type", {}).get("nesting_mode", "")
    return nesting == "map" or (isinstance(kind, list) and kind[0] == "map")
