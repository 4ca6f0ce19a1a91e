"""Timing a whole process, with a HOME of its own and a cleared environment."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = list[str | Path]


def environment(home: Path) -> dict[str, str]:
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(home),
        "TMPDIR": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def timed(
    command: Sequence[str | Path],
    folder: Path,
    home: Path,
    findings: bool = False,
    stdin: str = "",
) -> tuple[float, str]:
    """Return the wall time and output. With `findings`, exit code 1 is fine."""
    start = time.perf_counter()
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment(home),
        input=stdin.encode(),
        capture_output=True,
        check=False,
    )
    elapsed = time.perf_counter() - start
    if done.returncode != 0 and not (findings and done.returncode == 1 and done.stdout):
        sys.exit(f"{command[0]} failed:\n{done.stderr.decode(errors='replace')}")
    return elapsed, done.stdout.decode(errors="replace")


@dataclass(frozen=True)
class Repository:
    """A git repository with a HOME of its own."""

    root: Path
    home: Path

    @classmethod
    def create(cls, top: Path) -> "Repository":
        """Make an empty one inside `top`."""
        repo = cls(top / "repo", top / "home")
        repo.root.mkdir(parents=True)
        repo.home.mkdir()
        repo.run("git", "init", "--quiet", "--initial-branch=main")
        repo.run("git", "config", "user.name", "Benchmark")
        repo.run("git", "config", "user.email", "benchmark@example.invalid")
        return repo

    def run(
        self, *command: str | Path, findings: bool = False, stdin: str = ""
    ) -> tuple[float, str]:
        """Return the wall time and output. With `findings`, exit code 1 is fine."""
        return timed(command, self.root, self.home, findings, stdin)

    def medians(self, commands: dict[str, Command], rounds: int) -> dict[str, float]:
        """Time the commands in turn, and print and return each one's median."""
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(1 + rounds):
            for name, command in commands.items():
                times[name].append(self.run(*command, findings=True)[0])
        medians = {}
        for name, (_, *warm) in times.items():
            medians[name] = statistics.median(warm)
            spread = f"{min(warm) * 1000:.1f} to {max(warm) * 1000:.1f}"
            print(f"{name:<12} {medians[name] * 1000:9.1f} ms  ({spread})")
        return medians
