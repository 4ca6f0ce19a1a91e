#!/usr/bin/env python3
"""Time mining at two sizes of archive, and measure its memory. Needs Linux or macOS.

The history is made up, or is a file in the run format repeated with new ids and tasks.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from history import write_runs
from timing import Repository, environment

SIZES = (10_000, 100_000)
TARGET_RATIO = 12
TARGET_MEGABYTES = 1000
ROUNDS = 3


def repeated(source: Path, count: int) -> Iterator[str]:
    runs = 0
    for copy in itertools.count():
        for line in source.read_text(encoding="utf-8").splitlines():
            row = json.loads(line)
            if row["type"] == "run":
                if runs == count:
                    return
                runs += 1
                row["id"] = runs
                row["task_key"] = f"{copy}-{row.get('task_key', row.get('task'))}"
            yield json.dumps(row) + "\n"


def mine(repo: Repository, penta: Path) -> tuple[float, float]:
    """Return the seconds and the peak megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [penta, "gepa", "run", "--limit=0"],
        cwd=repo.root,
        env=environment(repo.home),
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit("mining failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("penta", type=Path, help="a release build")
    parser.add_argument("runs", type=Path, nargs="?", help="runs to repeat")
    args = parser.parse_args()
    penta = args.penta.resolve()
    with tempfile.TemporaryDirectory() as folder:
        repos = [Repository.create(Path(folder) / str(size)) for size in SIZES]
        for size, repo in zip(SIZES, repos):
            file = repo.home / "runs.jsonl"
            if args.runs:
                with file.open("w") as out:
                    out.writelines(repeated(args.runs, size))
            else:
                write_runs(file, size)
            repo.run(penta, "library", "import", file)
            repo.run(penta, "cluster", "list")
        rounds = [[mine(repo, penta) for repo in repos] for _ in range(ROUNDS)]
    times = [statistics.median(it[0] for it in each) for each in zip(*rounds)]
    for size, seconds, each in zip(SIZES, times, zip(*rounds)):
        print(f"{size:>7,} runs  {seconds:6.2f} s  {max(it[1] for it in each):5.0f} MB")
    print(f"{times[1] / times[0]:.1f} times as long (target: at most {TARGET_RATIO})")
    print(f"The target for memory is under {TARGET_MEGABYTES:,} MB.")


if __name__ == "__main__":
    main()
