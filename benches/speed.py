#!/usr/bin/env python3
"""Measure every speed figure beside its peer, and print the tables of docs/performance.md.

Exits with 1 if a figure misses its target. Needs Python 3.11, on Linux or macOS.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import check
import hooks
import insights
import notes
import peak
import redact
import scale
import transcript
from figures import Table

PARTS = [
    "insights",
    "scale",
    "calls",
    "peak",
    "transcript",
    "skills",
    "notes",
    "redaction",
]


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return Path(text).resolve()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("penta", type=existing, help="a release build")
    add("--transcript", type=existing, help="a Claude Code session of about 3 MB")
    add("--skills", type=existing, help="a folder with real SKILL.md files")
    add("--insights", type=existing, nargs="+", help="folders of Claude Code sessions")
    add("--gigabytes", type=float, default=1, help="the history's size for `insights`")
    add("--only", nargs="+", choices=PARTS, default=PARTS)
    add(
        "--rounds",
        type=int,
        default=3,
        help="how often to repeat the slow measurements",
    )
    add("--runs", type=int, default=100_000, help="the archive's size for `calls`")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds is at least 1")
    if args.gigabytes <= 0:
        parser.error("--gigabytes is above 0")
    return args


def main() -> None:
    args = arguments()
    parts: dict[str, Callable[[Path], list[Table]]] = {
        "insights": lambda at: insights.measure(
            args.penta, at, args.insights, args.gigabytes, args.rounds
        ),
        "scale": lambda at: scale.measure(args.penta, at, args.rounds),
        "calls": lambda at: [hooks.measure_calls(args.penta, at, args.runs)],
        "peak": lambda at: [peak.measure(args.penta, at)],
        "transcript": lambda at: [transcript.measure(args.penta, at, args.transcript)],
        "skills": lambda at: [check.measure(args.penta, at, args.skills)],
        "notes": lambda at: [notes.measure(args.penta, at)],
        "redaction": lambda at: [redact.measure(args.penta, at)],
    }
    misses = 0
    for name in args.only:
        if getattr(args, name, True) is None:
            print(f"Not measured, since there is no --{name}.\n")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            for table in parts[name](Path(scratch)):
                print(table, flush=True)
                misses += table.misses
    print(f"Targets missed: {misses}.")
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
