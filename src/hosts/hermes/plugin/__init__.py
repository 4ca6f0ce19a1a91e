"""Hands Hermes's events and commands to the `penta` program, which makes every decision."""

import json
import os
import subprocess
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from typing import NoReturn, Protocol

EVENTS = (
    "pre_llm_call",
    "post_llm_call",
    "pre_tool_call",
    "post_tool_call",
    "transform_tool_result",
    "subagent_start",
    "subagent_stop",
    "on_session_end",
    "on_session_finalize",
)
# Not `memory`: Hermes has its own, loads no plugin for it, and fails if one takes the name.
GROUPS = ("cluster", "library", "wiki")
# The tools that start a sub-agent or run a command, which penta may refuse.
CHECKED_TOOLS = ("delegate_task", "terminal", "process", "execute_code")
TIMEOUT_SECONDS = 10


class Host(Protocol):
    def register_hook(self, name: str, callback: Callable[..., object], /) -> None: ...

    def register_cli_command(
        self,
        name: str,
        summary: str,
        set_up: Callable[[ArgumentParser], None],
        handle: Callable[[Namespace], None],
        /,
    ) -> None: ...


def register(ctx: Host) -> None:
    for event in EVENTS:
        ctx.register_hook(event, partial(relay, event))
    for group in GROUPS:
        ctx.register_cli_command(
            group, f"Run `penta {group}`", take_all, partial(run, [group])
        )
    ctx.register_cli_command(
        "penta", "Run any penta command", take_all, partial(run, [])
    )


def relay(event: str, /, **fields: object) -> object:
    """Penta's answer. None if it has none, is not installed, fails or is too slow."""
    is_plain_call = (
        fields.get("tool_name") not in CHECKED_TOOLS and fields.get("status") != "error"
    )
    if event in ("pre_tool_call", "transform_tool_result") and is_plain_call:
        return None
    try:
        payload = {"hook_event_name": event, "cwd": working_folder(), **fields}
        answer = subprocess.run(
            ["penta", "hook", "hermes"],
            input=json.dumps(payload, default=str, skipkeys=True).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=TIMEOUT_SECONDS,
            check=True,
        ).stdout
        return json.loads(answer) if answer.strip() else None
    except Exception:  # noqa: BLE001
        return None


def working_folder() -> str:
    """Where the agent's tools work, which for a gateway or a worktree is not where Hermes began."""
    folder = os.path.expanduser(os.environ.get("TERMINAL_CWD", ""))
    return os.path.abspath(folder) if os.path.isdir(folder) else os.getcwd()


def take_all(parser: ArgumentParser) -> None:
    # No argument can begin with this, so `--help` and `--json` are left for penta.
    parser.prefix_chars = "\0"
    parser.add_argument("penta_arguments", nargs=REMAINDER)


def run(group: list[str], given: Namespace) -> NoReturn:
    """Hermes drops what a handler returns, so the exit code leaves by `sys.exit`."""
    try:
        code = subprocess.call(["penta", *group, *given.penta_arguments])
    except OSError as error:
        print(
            f"error: could not run penta: {error}\n  hint: put it on the PATH",
            file=sys.stderr,
        )
        code = 2
    sys.exit(code if code >= 0 else 128 - code)
