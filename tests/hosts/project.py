"""Creates a scratch repository with its own HOME, and runs commands in it."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seal import CHECKOUT, SYSTEM_PATH, require_seal

TARGET = CHECKOUT / "target"
TOOLS = TARGET / "tools"
TIMEOUT_SECONDS = 150


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


class Project:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.root, self.home, self.bin, temp = (
            scratch / name for name in ("project", "home", "bin", "tmp")
        )
        for folder in (self.root, self.home, self.bin, temp):
            folder.mkdir()
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(temp),
            "PATH": f"{self.bin}:{SYSTEM_PATH}",
            "LANG": "C.UTF-8",
        }
        self.put_on_path(TARGET / "debug/penta")
        write(self.home / ".gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n")
        # Codex and Hermes run commands in a login shell, which sets a PATH of its own.
        write(self.home / ".profile", f"PATH={self.env['PATH']}\n")
        self.run("git", "init", "--initial-branch=main")

    def put_on_path(self, program: Path) -> None:
        (self.bin / program.name).symlink_to(program.resolve(strict=True))

    def attempt(self, *command: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        with (self.scratch / "commands.log").open("a", encoding="utf-8") as log:
            log.write(describe(done))
        return done

    def run(self, *command: str) -> str:
        """Run a command that has to succeed, and return its standard output."""
        done = self.attempt(*command)
        if done.returncode != 0:
            raise AssertionError(describe(done))
        return done.stdout

    def penta(self, *arguments: str) -> Any:
        return json.loads(self.run("penta", "--json", *arguments))

    @contextmanager
    def json_dialogue(
        self, *command: str
    ) -> Iterator[tuple[Callable[..., None], Iterator[Any]]]:
        """Start a host that reads and prints JSON Lines, and finally wait for its exit.

        Yields a function that sends its keyword arguments as one message, and an
        iterator over the host's events.
        """
        with subprocess.Popen(
            command,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        ) as host:
            assert host.stdout

            def say(**message: object) -> None:
                print(json.dumps(message), file=host.stdin, flush=True)

            yield say, map(json.loads, host.stdout)
            host.communicate(timeout=TIMEOUT_SECONDS)

    def commit(self) -> None:
        self.run("git", "add", "--all")
        self.run("git", "commit", "--message", "Set up the project")


def describe(done: subprocess.CompletedProcess[str]) -> str:
    command = " ".join(done.args)
    return f"$ {command}\n{done.stdout}{done.stderr}[exit {done.returncode}]\n"


@contextmanager
def scratch_project(name: str) -> Iterator[Project]:
    """Create a project, and afterwards move it to target/hosts/NAME for debugging.

    The project is used outside the checkout, because hosts read instructions from every
    folder above their own."""
    require_seal()
    kept = TARGET / "hosts" / name
    shutil.rmtree(kept, ignore_errors=True)
    kept.parent.mkdir(exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix="penta-hosts-")).resolve()
    try:
        yield Project(scratch)
    finally:
        # A hook's background process may still be writing there, which is no failure.
        subprocess.run(["mv", scratch, kept], capture_output=True, check=False)
