"""Generates a made-up history in the run format. The same size gives the same runs."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

AGENTS = 8
ATTEMPTS_AT_A_TASK = 4
# Each obstacle is a command, the error that it gives, and the command that fixes the
# error.
OBSTACLES = [
    ("make test T={n}", "error: the database 'test_{n}' is not running", "make db-up"),
    ("npm run build", "Error: Cannot find module 'pkg-{n}'", "npm ci"),
    ("cargo check -p c{n}", "error: the lock file needs to be updated", "cargo fetch"),
]
ROUTINE = [
    "git status",
    "ls src/m{n}",
    "cat src/m{n}/main.c",
    "grep -r f{n} src",
    "make lint",
]

Row = dict[str, object]


def calls(rng: random.Random, task: int) -> Iterator[tuple[str, str | None]]:
    """Yield the commands of one run, each with its error or None."""
    for command in rng.choices(ROUTINE, k=rng.randint(2, 8)):
        yield command.format(n=task), None
    if rng.random() < 0.6:
        command, error, fix = (it.format(n=task) for it in rng.choice(OBSTACLES))
        yield command, error
        is_fixed = rng.random() < 0.6
        if is_fixed:
            yield fix, None
        yield command, None if is_fixed else error


def run(rng: random.Random, number: int) -> Iterator[Row]:
    task = number // ATTEMPTS_AT_A_TASK
    yield {
        "type": "run",
        "id": number,
        "agent": f"agent-{rng.randrange(AGENTS)}",
        "kind": "coding",
        "task": f"Fix module {task}",
        "outcome": "success" if rng.random() < 0.7 else "failure",
        "started": 1_700_000_000 + 60 * number,
    }
    for at, (command, error) in enumerate(calls(rng, task)):
        yield {
            "type": "tool_call",
            "id": at,
            "tool": "Bash",
            "input": {"command": command},
        }
        yield {
            "type": "error" if error else "tool_result",
            "id": at,
            "output": error or "ok",
        }
    yield {"type": "final_answer", "text": "Done."}


def write_runs(file: Path, count: int) -> None:
    rng = random.Random(1)
    with file.open("w") as out:
        for number in range(count):
            out.writelines(json.dumps(row) + "\n" for row in run(rng, number))
