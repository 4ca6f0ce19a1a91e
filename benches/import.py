#!/usr/bin/env python3
"""Time `penta library import` against claude-code-log on one Claude Code transcript.

Every timing gets a new folder with a copy of the transcript alone, so neither side
finds sub-agent files or a cache. HOME is temporary and the environment is cleared.
The contestants take turns, after one round that only warms the OS's file cache.

  penta import   The whole process, into a fresh repository: parse, redact, compress
                 the trace and commit the record. `git init` is not timed.
  peer convert   The whole process of `claude-code-log convert FILE --no-cache`:
                 parse, and write HTML.
  peer load      A whole Python process that imports the library and calls
                 `load_transcript(FILE)` with no cache: parse, and write nothing.
  peer parse     That call alone, without Python's start-up and imports.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from timing import timed

PEER = "claude-code-log"
PEER_VERSION = "1.7.0"
TARGET = 15
PENTA = "penta import"

LOAD = """
import pathlib, sys, time
from claude_code_log.converter import load_transcript
start = time.perf_counter()
entries = load_transcript(pathlib.Path(sys.argv[1]), silent=True)
print(time.perf_counter() - start)
sys.exit(0 if entries else "no entries were read")
"""

Seconds = dict[str, float]


@dataclass(frozen=True)
class Trial:
    """A folder that is used for one timing."""

    folder: Path
    transcript: Path

    def run(self, *command: str | Path) -> tuple[float, str]:
        """Return the wall time and the output of a command that has to succeed."""
        return timed(command, self.folder, self.folder)


def penta_import(trial: Trial, penta: Path) -> Seconds:
    trial.run("git", "init", "--quiet")
    elapsed, report = trial.run(penta, "library", "import", trial.transcript, "--json")
    if json.loads(report)["added"] == 0:
        sys.exit("penta found no run in the transcript, so there is nothing to time")
    return {PENTA: elapsed}


def peer_convert(trial: Trial, venv: Path) -> Seconds:
    elapsed, _ = trial.run(
        venv / "bin" / PEER, "convert", trial.transcript, "--no-cache"
    )
    if not any(trial.folder.glob("*.html")):
        sys.exit(f"{PEER} wrote no HTML, so there is nothing to time")
    return {"peer convert": elapsed}


def peer_load(trial: Trial, venv: Path) -> Seconds:
    elapsed, inner = trial.run(venv / "bin/python", "-c", LOAD, trial.transcript)
    return {"peer load": elapsed, "peer parse": float(inner.split()[-1])}


def install_peer(venv: Path) -> None:
    """Keep the caller's environment, which tells pip where its index is."""
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pinned = f"{PEER}=={PEER_VERSION}"
    subprocess.run([venv / "bin/pip", "install", "--quiet", pinned], check=True)


def check_peer(venv: Path) -> None:
    if not any(venv.glob(f"lib/*/site-packages/claude_code_log-{PEER_VERSION}.*")):
        sys.exit(f"{venv} has no {PEER} {PEER_VERSION}; leave out --venv to install it")


def one_round(penta: Path, venv: Path, transcript: Path) -> Seconds:
    seconds: Seconds = {}
    for contestant, program in [
        (penta_import, penta),
        (peer_convert, venv),
        (peer_load, venv),
    ]:
        with tempfile.TemporaryDirectory() as name:
            copy = shutil.copyfile(transcript, Path(name, transcript.name))
            seconds |= contestant(Trial(Path(name), copy), program)
    return seconds


def report(rounds: list[Seconds]) -> None:
    samples: defaultdict[str, list[float]] = defaultdict(list)
    for seconds in rounds:
        for name, value in seconds.items():
            samples[name].append(1000 * value)
    ours = statistics.median(samples[PENTA])
    for name, values in samples.items():
        median = statistics.median(values)
        line = f"{name:<13}{median:7.0f} ms ({min(values):.0f} to {max(values):.0f})"
        if name != PENTA:
            verdict = "meets" if median / ours >= TARGET else "misses"
            line = f"{line:<40}{median / ours:5.1f} times, {verdict} {TARGET}"
        print(line)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("penta", type=Path, help="a release build")
    parser.add_argument("transcript", type=Path, help="a session file of about 3 MB")
    parser.add_argument("--venv", type=Path, help=f"one that has {PEER} {PEER_VERSION}")
    parser.add_argument("--rounds", type=int, default=7, help="default: 7")
    args = parser.parse_args()
    for file in (args.penta, args.transcript):
        if not file.is_file():
            parser.error(f"{file} is not a file")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    with tempfile.TemporaryDirectory() as scratch:
        venv = (args.venv or Path(scratch, "venv")).resolve()
        if args.venv is None:
            install_peer(venv)
        check_peer(venv)
        _warm_up, *rounds = (
            one_round(args.penta.resolve(), venv, args.transcript)
            for _ in range(args.rounds + 1)
        )
    size = args.transcript.stat().st_size
    print(f"{size:,} bytes, {PEER} {PEER_VERSION}, medians of {len(rounds)}")
    report(rounds)


if __name__ == "__main__":
    main()
