"""Checks the types and attribute paths of catalogue rows against provider schemas: check_rows.py PREFIX [FILE...]

A row is passed over if its provider is not installed under PREFIX, or its versions leave out the installed one.
"""

import fnmatch
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from schemas import Json, Provider, installed, members

CATALOG = Path(__file__).resolve().parents[2] / "rules/catalog"


def read_rows(files: list[Path]) -> list[Json]:
    return [row for file in files or sorted(CATALOG.glob("*/*.toml")) for row in tomllib.loads(file.read_text())["row"]]


def as_list(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def includes(row: Json, version: str) -> bool:
    def numbers(text: str) -> tuple[int, ...]:
        return (*map(int, text.split(".")), 0, 0)[:3]

    def allows(constraint: str) -> bool:
        found = re.fullmatch(r"\s*([<>=!]*)\s*([\d.]+)\s*", constraint)
        if not found:
            raise ValueError(f"{row['id']}: write `{constraint}` with <, <=, =, !=, >= or >")
        ours, bound = numbers(version), numbers(found[2])
        relation = "<" if ours < bound else ">" if ours > bound else "="
        return relation != "=" if found[1] == "!=" else relation in (found[1] or "=")

    ranges = as_list(row.get("versions"))
    return not ranges or any(all(map(allows, one.split(","))) for one in ranges)


def has_path(block: Json, path: str) -> bool:
    """Below a map, a string or a value of any type, every path is possible."""
    for name in filter(None, path.split(".")):
        if name.startswith("*"):
            return True
        found = {member: inner for member, _, inner in members(block)}
        if name not in found:
            return False
        inner = found[name]
        if inner is None:
            return True
        block = inner
    return True


def condition_paths(conditions: list[Json], scope: str) -> Iterator[str]:
    """Every path, starting with `$self`, `$other`, `$provider` or `$attribute`."""

    def absolute(path: str) -> str:
        return path if path.startswith("$") else f"{scope}.{path}"

    for condition in conditions:
        here = absolute(condition["at"]) if "at" in condition else "$attribute" if scope == "$self" else scope
        yield here
        yield from (absolute(condition[key]) for key in ("same_as", "differs_from", "not_among") if key in condition)
        yield from condition_paths(condition.get("has", []), here)
        for key in ("any", "all", "not"):
            yield from condition_paths(as_list(condition.get(key)), scope)


def faults(row: Json, provider: Provider) -> Iterator[str]:
    known = provider.resources | {f"data.{name}": schema for name, schema in provider.data_sources.items()}
    related = row.get("with", {})
    blocks = {"$provider": [provider.configuration["block"]]}
    for side, patterns in (("$self", row["types"]), ("$other", related.get("types", []))):
        own = [pattern for pattern in patterns if family(pattern) == provider.name]
        yield from (f"no type {pattern}" for pattern in own if not fnmatch.filter(known, pattern))
        blocks[side] = [known[name]["block"] for pattern in own for name in fnmatch.filter(known, pattern)]

    attributes = as_list(row["attribute"])
    paths = {"$attribute", *condition_paths(row.get("when", []), "$self")}
    for link in related.get("link", []):
        paths |= {f"$self.{path}" for path in as_list(link.get("ours")) + as_list(link.get("same"))}
        paths |= {f"$other.{path}" for path in as_list(link.get("theirs")) + as_list(link.get("same"))}
    for path in sorted({path.replace("$attribute", f"$self.{one}") for path in paths for one in attributes}):
        side, _, rest = path.partition(".")
        if blocks[side] and not any(has_path(block, rest) for block in blocks[side]):
            yield f"no path {path}"


def family(type_name: str) -> str:
    return type_name.removeprefix("data.").split("_")[0]


def main() -> int:
    providers = {provider.name: provider for provider in installed(Path(sys.argv[1]).resolve())}
    passed = failed = skipped = 0
    for row in read_rows([Path(name) for name in sys.argv[2:]]):
        provider = providers.get(family(row["types"][0])) if "types" in row else None
        if provider is None or not includes(row, provider.version):
            skipped += 1
        elif found := list(faults(row, provider)):
            failed += 1
            print(f"{row['id']}: {'; '.join(found)} in {provider.name} {provider.version}")
        else:
            passed += 1
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
