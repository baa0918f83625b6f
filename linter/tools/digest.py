"""Prints the schema digest that is compiled into tfsettle: digest.py PREFIX

One line a resource type, sorted:
the type, then words made of a letter, a colon and an attribute path.
    c  computed only        w  write-only        m  a map
    l  a block that is a list, which ignore_changes can index (two levels deep)
    d  a data source of this name exists (no path)
    k  an argument of that data source
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from schemas import Json, installed, is_map, members

# Deeper blocks are mostly recursive grammars, such as WAF statements, with many thousands of paths.
MAX_DEPTH = 5


def attribute_words(block: Json, prefix: str = "") -> Iterator[str]:
    for name, member, inner in members(block):
        path = prefix + name
        if member.get("computed") and not member.get("optional"):
            yield f"c:{path}"
            continue
        if member.get("write_only"):
            yield f"w:{path}"
        if member.get("nesting_mode") == "list" and path.count(".") < 2 and inner and inner.get("attributes"):
            yield f"l:{path}"
        if is_map(member):
            yield f"m:{path}"
        elif inner and path.count(".") < MAX_DEPTH - 1:
            yield from attribute_words(inner, f"{path}.")


def lookup_words(resource: Json, data_source: Json) -> Iterator[str]:
    yield "d:"
    own = {name: member for name, member, _ in members(resource)}
    for name, member, _ in members(data_source):
        settable = member.get("required") or member.get("optional") or "block" in member
        if settable and name in own and name not in ("id", "tags", "timeouts"):
            yield f"k:{name}"


def main() -> None:
    lines = []
    for provider in installed(Path(sys.argv[1]).resolve()):
        lines.append(f"#{provider.name} {provider.version}")
        for name, schema in provider.resources.items():
            words = list(attribute_words(schema["block"]))
            if name in provider.data_sources:
                words += lookup_words(schema["block"], provider.data_sources[name]["block"])
            lines.append(" ".join([name, *sorted(words)]) + " ")
    print("\n".join(sorted(line.rstrip() for line in lines)))


if __name__ == "__main__":
    main()
