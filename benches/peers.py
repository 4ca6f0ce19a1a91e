"""Installs the tools that penta is timed against, once and at pinned versions, from
PyPI and npm."""

import subprocess
import sys
from pathlib import Path

VERSIONS = {"agnix": "0.59.3", "claude-code-log": "1.7.0", "rumdl": "0.3.5"}
NODE_VERSIONS = {"ccusage": "20.0.24"}
FOLDER = Path(__file__).resolve().parents[1] / "target/tools/peers"


def program(name: str) -> Path:
    """Return the path of a peer's command, or of the peers' `python`, installing them
    if needed."""
    pins = [f"{peer}=={version}" for peer, version in VERSIONS.items()]
    installed = FOLDER / "pins"
    if not installed.exists() or installed.read_text().split() != pins:
        # Both commands keep the caller's environment, which tells pip where its index
        # is.
        subprocess.run([sys.executable, "-m", "venv", "--clear", FOLDER], check=True)
        subprocess.run([FOLDER / "bin/pip", "install", "--quiet", *pins], check=True)
        installed.write_text(" ".join(pins))
    return FOLDER / "bin" / name


def node_program(name: str) -> Path:
    """Return the path of a peer's command from npm, installing it if needed."""
    pin = f"{name}@{NODE_VERSIONS[name]}"
    folder = FOLDER.with_name(pin)
    command = folder / "node_modules/.bin" / name
    if not command.exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix"]
        subprocess.run([*install, folder, pin], check=True)
    return command


def label(name: str) -> str:
    return f"`{name}` {(VERSIONS | NODE_VERSIONS)[name]}"
