"""Approves a project's hooks in Codex, which skips hooks that nobody has approved."""

import json
import subprocess
from typing import Any

from project import Project
from script import Json


def trust_hooks(project: Project) -> None:
    """Approve the project's hooks, as a user does under `/hooks`."""
    with subprocess.Popen(
        ["codex", "app-server"],
        cwd=project.root,
        env=project.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
    ) as server:

        def ask(method: str, params: Json) -> Any:
            assert server.stdin and server.stdout
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            for answer in map(json.loads, server.stdout):
                if answer.get("id") == method:
                    return answer["result"]
            raise AssertionError(f"codex app-server did not answer {method}")

        ask("initialize", {"clientInfo": {"name": "penta-tests", "version": "1"}})
        (listed,) = ask("hooks/list", {"cwds": [str(project.root)]})["data"]
        trust = {h["key"]: {"trusted_hash": h["currentHash"]} for h in listed["hooks"]}
        edit = {"keyPath": "hooks.state", "value": trust, "mergeStrategy": "upsert"}
        ask("config/batchWrite", {"edits": [edit]})
        server.terminate()


def is_trusted(project: Project) -> bool | None:
    """Return whether `penta doctor` finds the hooks trusted. Its exit code is ignored,
    because it is 1 for untrusted hooks."""
    hosts = json.loads(project.attempt("penta", "doctor", "--json").stdout)["hosts"]
    trusted: bool | None = next(h["trusted"] for h in hosts if h["host"] == "codex")
    return trusted
