"""Measures whole processes, each with a temporary HOME and a cleared environment."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Name = TypeVar("Name")
# With -S, installed packages cannot slow down Python's start.
PYTHON_START = (sys.executable, "-S", "-c", "import json,sys,re,pathlib")


@dataclass(frozen=True)
class Measured:
    seconds: float
    output: str = ""
    # The peak memory of the process, or of its largest child.
    megabytes: float = 0


@dataclass(frozen=True)
class Repository:
    """A git repository with a HOME of its own."""

    root: Path
    home: Path

    @classmethod
    def create(cls, inside: Path) -> "Repository":
        """Make an empty repository in a new folder below `inside`."""
        top = Path(tempfile.mkdtemp(dir=inside))
        repo = cls(top / "repo", top / "home")
        repo.root.mkdir()
        repo.home.mkdir()
        repo.run("git", "init", "--quiet", "--initial-branch=main")
        repo.run("git", "config", "user.name", "Benchmark")
        repo.run("git", "config", "user.email", "benchmark@example.invalid")
        return repo

    def write(self, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text, encoding="utf-8")

    def commit(self) -> None:
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--no-verify", "--message=Set up")

    def environment(self) -> dict[str, str]:
        return {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def run(
        self, *command: str | Path, findings: bool = False, stdin: str = ""
    ) -> Measured:
        """Run a command that has to succeed. With `findings`, exit code 1 is fine."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin.encode())
            given.seek(0)
            start = time.perf_counter()
            with subprocess.Popen(
                command,
                cwd=self.root,
                env=self.environment(),
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
            ) as child:
                output = child.stdout.read() if child.stdout else b""
                _, status, usage = os.wait4(child.pid, 0)
                seconds = time.perf_counter() - start
                code = child.returncode = os.waitstatus_to_exitcode(status)
            if code != 0 and not (findings and code == 1 and output):
                errors.seek(0)
                sys.exit(f"{command} failed:\n{errors.read().decode(errors='replace')}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Measured(
            seconds, output.decode(errors="replace"), usage.ru_maxrss * unit / 1e6
        )


def in_turns(
    contestants: Mapping[Name, Callable[[], Measured]], rounds: int, warm_up: int = 1
) -> dict[Name, Measured]:
    """Measure each contestant's median time and peak memory. The contestants take
    turns, so that noise affects all alike."""
    taken: dict[Name, list[Measured]] = {name: [] for name in contestants}
    for _ in range(warm_up + rounds):
        for name, contestant in contestants.items():
            taken[name].append(contestant())
    return {
        name: Measured(
            statistics.median(it.seconds for it in each[warm_up:]),
            megabytes=max(it.megabytes for it in each),
        )
        for name, each in taken.items()
    }
