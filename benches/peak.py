"""The most memory that importing takes, on transcripts that are large in different ways."""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from figures import Figure, Row, Table, duration
from timing import Repository

ALLOWANCE = 300
# With quotes and line breaks, which JSON has to escape.
LOG = "".join(f'[{n:05}] compiled "src/m{n % 97}/main.c" in {n % 13} ms\n' for n in range(999))  # fmt: skip

# A transcript's text, in pieces, so that this process never holds much of it: on Linux
# a child's peak starts from its parent's.
Pieces = Iterator[str]


def with_text(row: object, megabytes: float) -> Pieces:
    """A row as JSON, in which `@` stands for that much text."""
    before, after = json.dumps(row).split("@")
    yield before
    escaped = json.dumps(LOG)[1:-1]
    yield from (escaped for _ in range(round(megabytes * 1e6 / len(escaped))))
    yield after


def run_format(calls: int, megabytes: float) -> Pieces:
    yield '{"type":"run","agent":"builder"}\n'
    for n in range(calls):
        yield json.dumps({"type": "tool_call", "id": n, "tool": "make"}) + "\n"
        yield from with_text({"type": "tool_result", "id": n, "output": "@"}, megabytes)
        yield "\n"


def failed_writes(calls: int, megabytes: float) -> Pieces:
    yield '{"type":"run","agent":"builder"}\n'
    for n in range(calls):
        given = {"path": f"src/m{n}.c", "content": "@"}
        call = {"type": "tool_call", "id": n, "tool": "Write", "input": given}
        for row in call, {"type": "error", "id": n, "output": "@"}:
            yield from with_text(row, megabytes)
            yield "\n"


def claude_code(calls: int, megabytes: float) -> Pieces:
    def row(role: str, content: object) -> dict[str, object]:
        message = {"role": role, "content": content}
        return {"type": role, "sessionId": "s", "message": message}

    yield json.dumps(row("user", "Build it")) + "\n"
    for n in range(calls):
        call = {"type": "tool_use", "id": f"t{n}", "name": "Bash", "input": {}}
        result = {"type": "tool_result", "tool_use_id": f"t{n}", "content": "@"}
        yield json.dumps(row("assistant", [call])) + "\n"
        yield from with_text(row("user", [result]), megabytes)
        yield "\n"


def codex(calls: int, megabytes: float) -> Pieces:
    yield json.dumps({"type": "session_meta", "payload": {"id": "s"}}) + "\n"
    for n in range(calls):
        call = {"type": "function_call", "call_id": f"c{n}", "name": "shell"}
        result = {"type": "function_call_output", "call_id": f"c{n}", "output": "@"}
        yield json.dumps({"type": "response_item", "payload": call}) + "\n"
        yield from with_text({"type": "response_item", "payload": result}, megabytes)
        yield "\n"


def pi(calls: int, megabytes: float) -> Pieces:
    yield '{"type":"session","id":"s","cwd":"/work"}\n'
    for n in range(calls):
        call = {"type": "toolCall", "id": f"c{n}", "name": "bash", "arguments": {}}
        asking = {"role": "assistant", "content": [call]}
        result = {"role": "toolResult", "toolCallId": f"c{n}", "content": "@"}
        yield json.dumps({"type": "message", "message": asking}) + "\n"
        yield from with_text({"type": "message", "message": result}, megabytes)
        yield "\n"


def chat(calls: int, megabytes: float) -> Pieces:
    yield '{"agent":"builder","messages":[{"role":"user","content":"Build it"}'
    for n in range(calls):
        call = {"id": f"c{n}", "function": {"name": "make", "arguments": "{}"}}
        result = {"role": "tool", "tool_call_id": f"c{n}", "content": "@"}
        yield "," + json.dumps({"role": "assistant", "tool_calls": [call]}) + ","
        yield from with_text(result, megabytes)
    yield "]}\n"


SHAPES: list[tuple[str, Callable[[int, float], Pieces], int, float]] = [
    ("The run format, one result", run_format, 1, 250),
    ("Claude Code, one result", claude_code, 1, 250),
    ("Codex, one result", codex, 1, 250),
    ("pi, one result", pi, 1, 250),
    ("OpenAI chat, one result", chat, 1, 250),
    ("OpenAI chat, 2,000 results on one line", chat, 2000, 0.1),
    ("Claude Code, 50 results", claude_code, 50, 10),
    ("Claude Code, 5,000 results", claude_code, 5000, 0.1),
    ("pi, 50 results", pi, 50, 10),
    ("The run format, 2,500 large inputs and errors", failed_writes, 2500, 0.1),
    ("The run format, 100,000 empty results", run_format, 100_000, 0),
]


def write(file: Path, pieces: Pieces) -> float:
    """Returns the megabytes of the longest line."""
    longest = line = 0
    with file.open("w") as out:
        for piece in pieces:
            line += out.write(piece)
            longest, line = max(longest, line), 0 if piece.endswith("\n") else line
    return longest / 1e6


def measure(penta: Path, scratch: Path) -> Table:
    rows: list[Row] = []
    for name, shape, calls, megabytes in SHAPES:
        repo, file = Repository.create(scratch), scratch / "large.jsonl"
        longest = write(file, shape(calls, megabytes))
        done = repo.run(penta, "library", "import", file, "--json")
        stored = json.loads(repo.run(penta, "library", "stats", "--json").output)
        if stored["tool_calls"] != calls:
            sys.exit(f"{name}: not every call was imported: {done.output}")
        sizes = (Figure(it, unit=" MB") for it in (file.stat().st_size / 1e6, longest))
        peak = Figure(done.megabytes, round(ALLOWANCE + 2 * longest), unit=" MB")
        rows.append([name, *sizes, duration(done.seconds), peak])
    return Table(
        "Memory on large transcripts",
        ["One run", "File", "Longest line", "Time", "Memory"],
        rows,
    )
