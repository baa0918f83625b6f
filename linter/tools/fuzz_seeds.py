"""Writes a folder of seeds and a dictionary for each fuzz target, from the test data: fuzz_seeds.py FOLDER"""

import json
import re
import sys
from pathlib import Path

TESTDATA = Path(__file__).parents[2] / "testdata"
MAX_BYTES = 6000
WORDS = [
    *["${", "%{if ", "%{ endif }", "%{for x in ", "~}", "<<-E\n", "\nE\n", "...", "=>", "[*]", "::", "\r\n", "\x1b"],
    *["var.unset", "var.map", "terraform_data.other", "data.aws_vpc.read", "terraform.workspace", "local.value"],
    *["timestamp()", "plantimestamp()", "# tfsettle:ignore ", "-file", "##[", " ::error::", "1e18", "-1"],
]


def texts(pattern: str) -> list[str]:
    return [path.read_text(errors="replace")[:MAX_BYTES] for path in sorted(TESTDATA.glob(pattern))]


def seeds() -> dict[str, list[str]]:
    sources = texts("**/*.tf")
    quoted = re.findall(r'(source|version)\s*=\s*"(.*)"', "\n".join(sources))
    expressions = (TESTDATA / "expressions.jsonl").read_text().splitlines()
    return {
        "syntax": sources + texts("**/*.tf.json"),
        "expressions": [json.loads(line)[0] for line in expressions],
        "versions": [text for name, text in quoted if name == "version"],
        "sources": [text for name, text in quoted if name == "source"],
        "suppressions": [f" volatile-value, two-owners reason\n{text}" for text in sources],
        "plans": texts("plans/**/*.txt"),
    }


def main() -> None:
    folder = Path(sys.argv[1])
    for target, samples in seeds().items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, sample in enumerate(sorted(set(samples))):
            (folder / target / f"seed-{number}").write_text(sample)
    functions = sorted(set(re.findall(r"\w+\(", (TESTDATA / "expressions.jsonl").read_text())))
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS + functions)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))


if __name__ == "__main__":
    main()
