"""Times the import of one Claude Code transcript against claude-code-log.

Every timing gets a new repository with a copy of the transcript alone, so neither side
finds sub-agent files or a cache.
"""

import json
import shutil
import sys
from pathlib import Path

import peers
from figures import Figure, Row, Table, duration
from timing import Measured, Repository, in_turns

PEER = "claude-code-log"
TARGET = 15
ROUNDS = 7

LOAD = """
import pathlib, sys, time
from claude_code_log.converter import load_transcript
start = time.perf_counter()
entries = load_transcript(pathlib.Path(sys.argv[1]), silent=True)
print(time.perf_counter() - start)
sys.exit(0 if entries else "no entries were read")
"""


def measure(penta: Path, scratch: Path, transcript: Path) -> Table:
    def fresh() -> Repository:
        repo = Repository.create(scratch)
        shutil.copyfile(transcript, repo.root / transcript.name)
        return repo

    def ours() -> Measured:
        done = fresh().run(penta, "library", "import", transcript.name, "--json")
        if json.loads(done.output)["added"] == 0:
            sys.exit("penta found no run in the transcript")
        return done

    def convert() -> Measured:
        repo = fresh()
        done = repo.run(peers.program(PEER), "convert", transcript.name, "--no-cache")
        if not any(repo.root.glob("*.html")):
            sys.exit(f"{PEER} wrote no HTML")
        return done

    def load() -> Measured:
        return fresh().run(peers.program("python"), "-c", LOAD, transcript.name)

    def call() -> Measured:
        return Measured(float(load().output.split()[-1]))

    times = in_turns({it: it for it in (ours, convert, load, call)}, ROUNDS)
    own = times[ours].seconds
    rows: list[Row] = [
        [
            name,
            duration(times[it].seconds),
            Figure(times[it].seconds / own, None, least),
        ]
        for it, name, least in [
            (convert, f"{peers.label(PEER)}, which reads it and renders HTML", TARGET),
            (load, "A Python process that only loads it with that library", None),
            (call, "That load call alone, without start-up", None),
        ]
    ]
    return Table(
        "One transcript",
        [f"{transcript.stat().st_size / 1e6:.1f} MB", "Time", "penta's speed"],
        [["`penta library import`", duration(own), ""], *rows],
    )
