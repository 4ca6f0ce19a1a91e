"""A load test: four workers in two clones deliver each task once, although they keep being killed.

One worker is killed for about every two tasks that start. The integration tests do the same with
a dozen tasks. With hundreds, git also packs its objects many times while the workers write.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Repository

SETTINGS = """---
format: 1
kernels: {default: script, definitions: {script: {command: "sed -n 's/^[$] //p' | sh"}}}
tasks: {lease_seconds: 20}
---
"""
WORKERS = 4


def make_team(penta: Path, scratch: Path) -> tuple[Repository, list[Repository]]:
    """Make a remote that logs every move of a ref, and two clones that trust the kernel."""
    first = Repository.create(scratch)
    first.run(penta, "init")
    first.write({".penta/config.md": SETTINGS})
    first.commit()
    remote = Repository(scratch / "remote", first.home)
    first.run("git", "clone", "--quiet", "--bare", ".", remote.root)
    remote.run("git", "config", "core.logAllRefUpdates", "always")
    clones = [Repository.create(scratch) for _ in range(2)]
    for clone in clones:
        clone.run("git", "remote", "add", "origin", remote.root.as_uri())
        clone.run("git", "pull", "--quiet", "origin", "main")
        clone.run(penta, "trust")
    return remote, clones


def work_while_killing(penta: Path, clones: list[Repository], log: Path) -> int:
    """Run the workers until the queue is empty, and return how many were killed."""

    def start(number: int) -> "subprocess.Popen[bytes]":
        clone = clones[number % len(clones)]
        with log.open("a") as messages:
            return subprocess.Popen(
                [penta, "task", "work", "--yes", "--wait"],
                cwd=clone.root,
                env=clone.environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=messages,
            )

    workers = [start(number) for number in range(WORKERS)]
    chance, kills = random.Random(1), 0
    while any(worker.poll() is None for worker in workers):
        time.sleep(chance.uniform(0, 0.4))
        if log.read_text().count(" takes task ") > 2 * kills:
            victim = chance.randrange(WORKERS)
            workers[victim].kill()
            workers[victim].wait()
            workers[victim] = start(victim)
            kills += 1
    return kills


def delivery_faults(remote: Repository, task: str, number: int) -> list[str]:
    """Say how a task's result differs from one delivery of exactly its own file."""
    branch, claim = f"penta/task/{task}", f"refs/penta/claims/{task}"
    moves = remote.run("git", "reflog", branch).output.splitlines()
    files = remote.run("git", "diff", "--name-only", "main", branch).output.split()
    steps = remote.run("git", "grep", "-l", "^step: delivered", claim).output.split()
    if (len(moves), len(steps), files) == (1, 1, [f"{number}.txt"]):
        return []
    return [f"{branch}: {len(moves)} moves, {len(steps)} deliveries, files {files}"]


def load_test(penta: Path, count: int, scratch: Path) -> list[str]:
    """Run the whole test, and return what went wrong."""
    remote, clones = make_team(penta, scratch)
    tasks = []
    for number in range(count):
        text = f"Task {number}\n$ echo {number} > {number}.txt"
        added = clones[0].run(penta, "task", "add", text, "--json")
        tasks.append(json.loads(added.output)["id"])
    clones[0].run(penta, "sync", "--yes")

    log = scratch / "log"
    kills = work_while_killing(penta, clones, log)
    print(f"{count} tasks, {kills} workers killed")
    faults = [line for line in log.read_text().splitlines() if "error" in line]
    for number, task in enumerate(tasks):
        faults += delivery_faults(remote, task, number)
    for clone in clones:
        listed = clone.run(penta, "task", "list", "--fetch", "--json")
        if [task["state"] for task in json.loads(listed.output)] != ["done"] * count:
            faults.append("a clone does not see every task as done")
        faults += clone.run("git", "status", "--porcelain").output.splitlines()
        clone.run("git", "fsck", "--no-dangling")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("penta", type=Path, help="a release build")
    parser.add_argument("--tasks", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        faults = load_test(args.penta.resolve(), args.tasks, Path(scratch))
    if faults:
        sys.exit("\n".join(faults))
    print("Each task was delivered once.")


if __name__ == "__main__":
    main()
