"""Measures an import's peak memory on transcripts that are large in different ways."""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from figures import Figure, Row, Table, duration
from timing import Repository

ALLOWANCE = 300
# Filler text for tool results. It has quotes and line breaks, which JSON has to escape.
LOG = "".join(f'[{n:05}] compiled "src/m{n % 97}/main.c" in {n % 13} ms\n' for n in range(999))  # fmt: skip

# A transcript's text comes in pieces, so that this process never holds much of it. On
# Linux, a child process's peak memory starts from its parent's.
Pieces = Iterator[str]


def with_text(row: object, megabytes: float) -> Pieces:
    """Yield a row as JSON, with its `@` replaced by `megabytes` of filler text."""
    before, after = json.dumps(row).split("@")
    yield before
    escaped = json.dumps(LOG)[1:-1]
    yield from (escaped for _ in range(round(megabytes * 1e6 / len(escaped))))
    yield after


def call_and_result(call: object, result: object, megabytes: float) -> Pieces:
    """Yield one line for a tool call, and one for its result with the filler text."""
    yield json.dumps(call) + "\n"
    yield from with_text(result, megabytes)
    yield "\n"


def run_format(calls: int, megabytes: float) -> Pieces:
    yield '{"type":"run","agent":"builder"}\n'
    for n in range(calls):
        call = {"type": "tool_call", "id": n, "tool": "make"}
        result = {"type": "tool_result", "id": n, "output": "@"}
        yield from call_and_result(call, result, megabytes)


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
        yield from call_and_result(
            row("assistant", [call]), row("user", [result]), megabytes
        )


def codex(calls: int, megabytes: float) -> Pieces:
    yield json.dumps({"type": "session_meta", "payload": {"id": "s"}}) + "\n"
    for n in range(calls):
        call = {"type": "function_call", "call_id": f"c{n}", "name": "shell"}
        result = {"type": "function_call_output", "call_id": f"c{n}", "output": "@"}
        yield from call_and_result(
            {"type": "response_item", "payload": call},
            {"type": "response_item", "payload": result},
            megabytes,
        )


def pi(calls: int, megabytes: float) -> Pieces:
    yield '{"type":"session","id":"s","cwd":"/work"}\n'
    for n in range(calls):
        call = {"type": "toolCall", "id": f"c{n}", "name": "bash", "arguments": {}}
        asking = {"role": "assistant", "content": [call]}
        result = {"role": "toolResult", "toolCallId": f"c{n}", "content": "@"}
        yield from call_and_result(
            {"type": "message", "message": asking},
            {"type": "message", "message": result},
            megabytes,
        )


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
    """Write a transcript to a file, and return the size of its longest line in
    megabytes."""
    longest = line = 0
    with file.open("w") as out:
        for piece in pieces:
            line += out.write(piece)
            longest = max(longest, line)
            if piece.endswith("\n"):
                line = 0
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
