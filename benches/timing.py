"""Timing a whole process, with a HOME of its own and a cleared environment."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path


def timed(
    command: Sequence[str | Path], folder: Path, home: Path, findings: bool = False
) -> tuple[float, str]:
    """Return the wall time and output. With `findings`, exit code 1 is fine."""
    env = {
        "PATH": os.environ.get("PATH", os.defpath),
        "HOME": str(home),
        "TMPDIR": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, check=False
    )
    elapsed = time.perf_counter() - start
    if done.returncode != 0 and not (findings and done.returncode == 1 and done.stdout):
        sys.exit(f"{command[0]} failed:\n{done.stderr.decode(errors='replace')}")
    return elapsed, done.stdout.decode(errors="replace")
