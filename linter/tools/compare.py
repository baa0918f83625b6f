"""Lists the findings that one binary has and another lacks, over a folder of repositories."""

import argparse
import json
import subprocess
from pathlib import Path


def findings(binary: Path, repository: Path) -> set[str]:
    command = [str(binary.resolve()), "check", "--format", "json", "--min-severity", "hint", "--fail-on", "never"]
    report = json.loads(subprocess.run(command, cwd=repository, stdout=subprocess.PIPE, check=True).stdout)
    return {
        "{path}:{line}".format(**one["location"])
        + f" {one['severity']} {one.get('row', one['rule'])}, {len(one['consequences'])} changes"
        for one in report["findings"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ["before", "after", "corpus"]:
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    for repository in sorted(folder for folder in arguments.corpus.iterdir() if folder.is_dir()):
        before, after = findings(arguments.before, repository), findings(arguments.after, repository)
        print(f"{repository.name}: {len(before)} findings before, {len(after)} after")
        for finding in sorted(before ^ after):
            print("  +" if finding in after else "  -", finding)


if __name__ == "__main__":
    main()
