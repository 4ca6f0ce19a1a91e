"""Times `penta context` for a permanent agent, with few notes and with many."""

import itertools
import json
import time
from functools import partial
from pathlib import Path

from figures import Figure, Table, duration
from timing import Repository, in_turns

SIZES = (50, 5000)
TARGET = 3
ROUNDS = 41
TASK = "The checkout tests fail in CI after the database migration. Find out why."


def files(count: int) -> dict[str, str]:
    """Build `count` note files, spread over the subjects of the 200 notes in `data`."""
    lines = (Path(__file__).parent / "data/notes.jsonl").read_text(encoding="utf-8")
    texts = [json.loads(line)["text"] for line in lines.splitlines()]
    spread = itertools.cycle(texts[:: max(1, len(texts) // count)])
    return {
        f".memory/project-memory/n{at}.md": f"{text} (case {at})"
        for at, text in zip(range(count), spread)
    }


def settle() -> None:
    """Wait until new files can be cached, since penta rereads a file that was just
    written."""
    time.sleep(2.1)


def measure(penta: Path, scratch: Path) -> Table:
    commands = {}
    for size in SIZES:
        repo = Repository.create(scratch)
        repo.write(files(size))
        repo.write({".memory/agents/helper.md": "---\nstage: permanent\n---\n"})
        commands[size] = partial(repo.run, penta, "context", "helper", "--task", TASK)
    settle()
    first = [duration(command().seconds) for command in commands.values()]
    few, many = (it.seconds for it in in_turns(commands, ROUNDS).values())
    warm = duration(few), duration(many), Figure(many / few, at_most=TARGET)
    return Table(
        "Notes",
        ["", *(f"{size:,} notes" for size in SIZES), "Growth"],
        [["`penta context`", *warm], ["The first call, which indexes", *first, ""]],
    )
