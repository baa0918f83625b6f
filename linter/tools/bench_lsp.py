"""Types into one file of a repository, and times each keystroke until the language server's diagnostics arrive."""

import argparse
import json
import re
import statistics
import subprocess
import time
from pathlib import Path

from schemas import Json

# Each edit moves this finding by a column, so each must be answered with diagnostics.
PROBE = '\nresource "terraform_data" "benchmark" {{\n{indent}input = timestamp()\n}}\n'


class Server:
    def __init__(self, binary: Path) -> None:
        self.process = subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.requests, self.answers = self.process.stdin, self.process.stdout

    def send(self, method: str, params: Json, **rest: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **rest}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def receive(self) -> Json:
        length = int(self.answers.readline().split(b":")[1])
        self.answers.readline()
        message: Json = json.loads(self.answers.read(length))
        return message

    def await_finding(self, uri: str, start: Json) -> None:
        while True:
            params = self.receive().get("params", {})
            if params.get("uri") == uri and any(one["range"]["start"] == start for one in params["diagnostics"]):
                return

    def resident_megabytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repository", type=Path)
    parser.add_argument("file", type=Path, help="a .tf file of a root, relative to the repository")
    parser.add_argument("--edits", type=int, default=1000)
    args = parser.parse_args()
    repository = args.repository.resolve()
    uri, text = (repository / args.file).as_uri(), (repository / args.file).read_text()

    server = Server(args.binary)
    server.send("initialize", {"rootUri": repository.as_uri(), "capabilities": {}}, id=1)
    server.receive()
    server.send("initialized", {})
    document = {"uri": uri, "languageId": "terraform", "version": 0, "text": text}
    server.send("textDocument/didOpen", {"textDocument": document})

    times, memory = [], []
    for version in range(1, args.edits + 1):
        column, began = 1 + version % 2, time.perf_counter()
        changes = [{"text": text + PROBE.format(indent=" " * column)}]
        server.send(
            "textDocument/didChange", {"textDocument": {"uri": uri, "version": version}, "contentChanges": changes}
        )
        server.await_finding(uri, {"line": text.count("\n") + 2, "character": column + len("input = ")})
        times.append(1000 * (time.perf_counter() - began))
        memory.append(server.resident_megabytes())
    server.process.kill()

    print(
        f"first {times[0]:.0f} ms, median {statistics.median(times):.1f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.1f} ms"
    )
    print("MB after each tenth of the edits:", *memory[len(memory) // 10 - 1 :: len(memory) // 10])


if __name__ == "__main__":
    main()
