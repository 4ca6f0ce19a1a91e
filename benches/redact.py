"""Times the redaction of text that keeps almost matching a rule.

The same 256 KiB is imported as 16 steps and as one. If the time grew with the square of
a text's length, the one step would take 16 times as long.
"""

import json
from pathlib import Path

from figures import Figure, Table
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
    *("insert into a (pw) values ('", ";pwd={", ";pwd=a ", "passwords:\n", "acl setuser "),
    *("password is ", "key!", "a|password\n", "\x1b[1m", "\\n"),
]


def import_time(repo: Repository, penta: Path, unit: str, parts: int) -> float:
    step = {"type": "thinking", "text": unit * (SIZE // parts // len(unit.encode()))}
    rows = [{"type": "run", "agent": "a"}, *[step] * parts]
    runs = repo.home / "runs.jsonl"
    runs.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return min(repo.run(penta, "library", "import", runs).seconds for _ in range(3))


def measure(penta: Path, scratch: Path) -> Table:
    repo = Repository.create(scratch)
    ratio = max(
        import_time(repo, penta, it, 1) / import_time(repo, penta, it, PARTS)
        for it in UNITS
    )
    return Table(
        "Redaction",
        ["256 KiB of near matches", f"As one step, against {PARTS}"],
        [[f"The worst of {len(UNITS)} kinds", Figure(ratio, at_most=TARGET)]],
    )
