#!/usr/bin/env python3
"""Show that redaction takes linear time on text that keeps almost matching a rule.

The same 256 KiB is imported as 16 steps and as one. If the time grew with the square of
a text's length, the one step would take 16 times as long.
"""

import json
import sys
import tempfile
from pathlib import Path

from timing import Repository

SIZE = 255 << 10
PARTS = 16
TARGET = 4
OPEN_KEY = "-" * 5 + "BEGIN PRIVATE KEY" + "-" * 5 + "\n" + "QUJD" * 16 + "\n"
UNITS = [
    *("token=", "token=(", 'token=" ', "password=a1 ", "token", "--token ", "密码："),
    *(
        "curl sshpass -p x ",
        "mysql -px ",
        "://a:",
        "eyJ",
        "sk-",
        "[redacted:",
        OPEN_KEY,
    ),
    *("/home/a ", "C:\\Users\\a B "),
]


def import_time(repo: Repository, penta: Path, unit: str, parts: int) -> float:
    step = {"type": "thinking", "text": unit * (SIZE // parts // len(unit.encode()))}
    rows = [{"type": "run", "agent": "a"}, *[step] * parts]
    runs = repo.home / "runs.jsonl"
    runs.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return min(repo.run(penta, "library", "import", runs)[0] for _ in range(3))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(f"{__doc__}\nusage: redact.py PENTA")
    penta = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        repo = Repository.create(Path(folder))
        ratio, unit = max(
            (import_time(repo, penta, it, 1) / import_time(repo, penta, it, PARTS), it)
            for it in UNITS
        )
    print(
        f"at worst {ratio:.1f} times as long, for {unit!r} (target: at most {TARGET})"
    )


if __name__ == "__main__":
    main()
