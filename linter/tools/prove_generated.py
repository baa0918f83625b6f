"""Compares the linter's verdict with Terraform's on seeded random configurations.

An error on a configuration that settles is a fault, and so is silence on one that does not.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from examples import report, settle_together, tfsettle, write_example
from sandbox import enter_private_network

BATCH = 50
KEYS = ["a", "b", "c"]
VOLATILE = ["timestamp()", "uuid()", "plantimestamp()", 'formatdate("YYYY", timestamp())']


class Generator:
    """Builds one module. Every string is non-empty and every map has only string values, so it always applies."""

    def __init__(self, rng: random.Random, strings: list[str], maps: list[str]) -> None:
        self.rng, self.strings, self.maps = rng, strings, maps
        self.blocks: list[str] = []

    def pick(self, *options: Callable[[], str]) -> str:
        return self.rng.choice(options)()

    def key(self) -> str:
        return self.rng.choice(KEYS)

    def condition(self, depth: int) -> str:
        return self.pick(
            lambda: "true",
            lambda: "false",
            lambda: f"({self.string(depth)}) != null",
            lambda: f'({self.string(depth)}) == "k"',
            lambda: f'contains(keys({self.map(depth)}), "{self.key()}")',
            lambda: f"length({self.map(depth)}) > 1",
        )

    def string(self, depth: int) -> str:
        if depth == 0 or self.rng.random() < 0.25:
            stable = ['"k"', '"m"', 'formatdate("YYYY", plantimestamp())', *self.strings, *self.strings]
            return self.rng.choice(VOLATILE if self.rng.random() < 0.17 else stable)
        depth -= 1
        return self.pick(
            lambda: f'"x-${{{self.string(depth)}}}"',
            lambda: f"upper({self.string(depth)})",
            lambda: f"({self.condition(depth)} ? {self.string(depth)} : {self.string(depth)})",
            lambda: f"coalesce({self.string(depth)}, {self.string(depth)})",
            lambda: f'lookup({self.map(depth)}, "{self.key()}", {self.string(depth)})',
            lambda: f'try(({self.map(depth)})["{self.key()}"], {self.string(depth)})',
            lambda: f"element([{self.string(depth)}, {self.string(depth)}], {self.rng.randrange(3)})",
            lambda: f"md5(jsonencode({self.map(depth)}))",
        )

    def map(self, depth: int) -> str:
        if depth == 0 or self.rng.random() < 0.4:
            if self.maps and self.rng.random() < 0.4:
                return self.rng.choice(self.maps)
            keys = self.rng.sample(KEYS, self.rng.randint(1, 2))
            return "{ " + ", ".join(f"{key} = {self.string(max(depth - 1, 0))}" for key in keys) + " }"
        depth -= 1
        test = self.rng.choice([f'k != "{self.key()}"', "v != null", 'v != "m"'])
        return self.pick(
            lambda: f"merge({self.map(depth)}, {self.map(depth)})",
            lambda: f"{{ for k, v in {self.map(depth)} : k => v if {test} }}",
            lambda: f"({self.rng.choice(['true', 'false'])} ? {self.map(depth)} : {self.map(depth)})",
        )

    def local(self) -> None:
        name, is_map = f"l{len(self.blocks)}", self.rng.random() < 0.5
        self.blocks.append(f"locals {{\n  {name} = {self.map(2) if is_map else self.string(2)}\n}}")
        (self.maps if is_map else self.strings).append(f"local.{name}")

    def resource(self) -> None:
        name, is_null = f"r{len(self.blocks)}", self.rng.random() < 0.5
        kind, argument = ("null_resource", "triggers") if is_null else ("terraform_data", "input")
        repetition = self.rng.choice(["", "", "", "count = 0", "count = 2", 'for_each = toset(["p", "q"])'])
        entries = ["all", f"[{argument}]", *([f'[triggers["{self.key()}"]]', f"[triggers.{self.key()}]"] * is_null)]
        lifecycle = f"lifecycle {{ ignore_changes = {self.rng.choice(entries)} }}" if self.rng.random() < 0.45 else ""
        value = self.map(2) if is_null else self.string(3)
        self.blocks.append(f'resource "{kind}" "{name}" {{\n  {repetition}\n  {argument} = {value}\n  {lifecycle}\n}}')
        if not repetition:
            self.strings += [f"{kind}.{name}.id"] + ([] if is_null else [f"{kind}.{name}.input"])

    def call(self) -> str:
        """Adds a call, and returns the file of the module that it calls."""
        name, child = f"m{len(self.blocks)}", Generator(self.rng, ["var.s"], ["var.m"])
        child.resource()
        kind = self.rng.choice(["any", "map(string)"])
        self.blocks.append(
            f'module "{name}" {{\n  source = "./{name}"\n  s = {self.string(1)}\n  m = {self.map(2)}\n}}'
        )
        self.strings.append(f"module.{name}.out")
        head = f'# file: {name}/main.tf\nvariable "s" {{}}\nvariable "m" {{ type = {kind} }}\n'
        return head + "\n".join([*child.blocks, f'output "out" {{\n  value = {child.string(2)}\n}}\n'])


def configuration(seed: int) -> str:
    rng = random.Random(seed)
    root, children = Generator(rng, [], []), ""
    for _ in range(rng.randint(1, 3)):
        step = rng.choice(["local", "local", "call", "resource"])
        children += getattr(root, step)() or ""
    root.resource()
    return "\n".join(root.blocks) + "\n" + children


def severities(binary: Path, example: str) -> set[str]:
    """An entry that does nothing is a warning whether or not the plan settles, so that is no verdict."""
    with tempfile.TemporaryDirectory() as scratch:
        write_example(Path(scratch), example)
        findings = tfsettle(binary, Path(scratch), "check")["findings"]
    return {finding["severity"] for finding in findings if finding["consequences"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--tool", default="terraform", choices=["terraform", "tofu"])
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    enter_private_network()

    faults, unsettled = [], 0
    seeds = range(args.first_seed, args.first_seed + args.count)
    for start in range(0, args.count, BATCH):
        examples = {f"seed{seed}": configuration(seed) for seed in seeds[start : start + BATCH]}
        for name, changed in settle_together(args.prefix.resolve(), args.tool, examples).items():
            found = severities(args.binary.resolve(), examples[name])
            unsettled += bool(changed)
            if not found if changed else "error" in found:
                faults.append(f"{name} plans {sorted(changed)} and gets {sorted(found)}:\n{examples[name]}")
    return report(f"generated with {args.tool}, of which {unsettled} never settle", args.count, faults)


if __name__ == "__main__":
    sys.exit(main())
