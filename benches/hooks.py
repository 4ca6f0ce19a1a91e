"""Times Claude Code's hooks for a sub-agent that gets notes and siblings'
results, and every host's hooks for a call about which penta has nothing to say."""

import itertools
import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

from figures import Figure, Row, Table, duration
from history import write_runs
from notes import TASK, settle
from timing import PYTHON_START, Measured, Repository, in_turns

RULES = 1000
RULES_PER_SKILL = 50
# The share of a Python start that a hook may take when it has nothing to say.
QUIET_TARGET = 0.25
ROUNDS = 201


class Children:
    """Starts and stops one sub-agent after another."""

    def __init__(self, penta: Path, repo: Repository, agent: str) -> None:
        self.penta, self.repo, self.agent = penta, repo, agent
        self.names = (f"a{number}" for number in itertools.count())
        self.child = ""

    def fire(self, event: str, **fields: object) -> Measured:
        payload = json.dumps({"hook_event_name": event, "session_id": "s", **fields})
        return self.repo.run(self.penta, "hook", "claude-code", stdin=payload)

    def start(self) -> Measured:
        self.child = next(self.names)
        request = {"subagent_type": self.agent, "prompt": TASK}
        self.fire("PreToolUse", tool_name="Agent", tool_input=request)
        done = self.fire("SubagentStart", agent_id=self.child, agent_type=self.agent)
        if "Notes for this task" not in done.output:
            sys.exit(f"the child did not get its context: {done.output}")
        return done

    def stop(self) -> Measured:
        answer = f"It is {self.child}."
        row = {"sessionId": "s", "agentId": self.child, "isSidechain": True}
        rows = [
            {**row, "type": role, "message": {"role": role, "content": text}}
            for role, text in [("user", TASK), ("assistant", answer)]
        ]
        transcript = self.repo.home / f"{self.child}.jsonl"
        transcript.write_text("".join(json.dumps(it) + "\n" for it in rows))
        return self.fire(
            "SubagentStop",
            agent_id=self.child,
            agent_type=self.agent,
            agent_transcript_path=str(transcript),
            last_assistant_message=answer,
        )

    def archive(self) -> Measured:
        """Time a command that first waits for the stop hook's run to be archived."""
        return self.repo.run(self.penta, "cluster", "list")


def rule_files() -> dict[str, str]:
    """Build skills full of adopted rules, of which every fourth is for a command."""
    files: dict[str, str] = {}
    for at in range(RULES):
        name = f"area-{at // RULES_PER_SKILL}"
        skill = f".claude/skills/{name}/SKILL.md"
        rule = f"Run `make setup-{at}` first, since service {at} needs its tables."
        trigger = f'on-error: "error: service {at} has no such table"'
        if at % 4 == 0:
            trigger = f'on-command: "make migrate-{at} "'
        files.setdefault(skill, f"---\nname: {name}\ndescription: Lessons.\n---\n\n")
        files[skill] += f"- {rule} <!-- penta:r{at} --> <!-- {trigger} -->\n"
        files[f".gepa/applied/r{at}.md"] = (
            f"---\nid: r{at}\nkind: recovery\nrule: {rule}\n"
            f"target: {skill}\nagents: [main]\n---\n"
        )
    return files


def shell_call(event: str, output: str = "") -> str:
    call = {"command": "cargo test --workspace 2>&1 | tail -500"}
    payload = {"hook_event_name": event, "session_id": "s", "tool_name": "Bash"}
    result = {"stdout": output, "stderr": ""}
    return json.dumps(payload | {"tool_input": call, "tool_response": result})


def other_hosts_calls(output: str) -> dict[str, tuple[str, str]]:
    """Build the other hosts' payloads for a call that printed `output`. Each has the
    name of its row in the table, and the host whose hook takes it."""
    line = {"command": "cargo test --workspace 2>&1 | tail -500"}
    encoded = json.dumps({"output": output, "exit_code": 0})
    codex = {"session_id": "s", "tool_name": "Bash", "tool_input": line}
    cursor = {"conversation_id": "s", "tool_name": "Shell", "tool_input": line}
    hermes = {"session_id": "s", "tool_name": "terminal", "args": line}
    content = [{"type": "text", "text": output}]
    pi = {"session": {"id": "s"}, "event": {"input": line, "content": content}}
    cell = {"code": "import subprocess\nsubprocess.run(['cargo', 'test'])"}
    prime = {"session": {"id": "s"}, "event": {"input": cell, "content": content}}
    calls: list[tuple[str, str, str, dict[str, Any]]] = [
        ("Codex", "codex", "PostToolUse", codex | {"tool_response": output}),
        ("Cursor", "cursor", "beforeShellExecution", cursor | line),
        ("Cursor", "cursor", "postToolUse", cursor | {"tool_output": encoded}),
        ("Cursor", "cursor", "postToolUseFailure", cursor | {"error_message": output}),
        ("Hermes", "hermes", "pre_tool_call", hermes),
        ("Hermes", "hermes", "transform_tool_result", hermes | {"result": encoded}),
        ("Hermes", "hermes", "post_tool_call", hermes | {"result": encoded}),
        ("PrimeAgent", "prime-agent", "tool_call", prime),
        ("PrimeAgent", "prime-agent", "tool_result", prime),
        ("pi", "prime-agent", "tool_call", pi),
        ("pi", "prime-agent", "tool_result", pi),
    ]
    return {
        f"{title}, `{event}`": (host, json.dumps(payload | {"hook_event_name": event}))
        for title, host, event, payload in calls
    }


def measure_calls(penta: Path, scratch: Path, runs: int) -> Table:
    """Time the hooks around a shell call, alone and inside the installed command."""
    repo = Repository.create(scratch)
    repo.run(penta, "init")
    repo.run(penta, "install", "claude-code")
    repo.write(rule_files())
    repo.commit()
    write_runs(scratch / "runs.jsonl", runs)
    repo.run(penta, "library", "import", scratch / "runs.jsonl")
    settle()

    def hook(payload: str, host: str = "claude-code") -> Measured:
        return repo.run(penta, "hook", host, stdin=payload)

    known = shell_call("PostToolUse", "error: service 999 has no such table")
    first = hook(known)
    if "make setup-999" not in first.output:
        sys.exit(f"the rule did not arrive: {first.output}")

    settings = json.loads((repo.root / ".claude/settings.json").read_text())
    installed = settings["hooks"]["PostToolUseFailure"][0]["hooks"][0]["command"]
    in_shell = ("sh", "-c", f'PATH="$0"; {installed}')
    lines = [f"test service_{at}::has_its_table ... ok\n" for at in range(800)]
    usual = shell_call("PostToolUse", "".join(lines[:50]))
    quiet = {
        "Before a call": partial(hook, shell_call("PreToolUse")),
        "After a call, 2 KB of output": partial(hook, usual),
        "After a call, 30 KB": partial(hook, shell_call("PostToolUse", "".join(lines))),
        "After an error whose rule was given": partial(hook, known),
    }
    for name, (host, payload) in other_hosts_calls("".join(lines[:50])).items():
        quiet[name] = partial(hook, payload, host)
    # Cursor always gets an answer, even an empty one.
    if any(call().output.strip() not in ("", "{}") for call in quiet.values()):
        sys.exit("a hook answered where it should have nothing to say")
    others = {
        "2 KB, in the installed shell command": partial(
            repo.run, *in_shell, penta.parent, stdin=usual
        ),
        "That command without penta": partial(repo.run, *in_shell, repo.home),
        "A bare Python start": partial(repo.run, *PYTHON_START),
    }
    taken = in_turns(quiet | others, ROUNDS)
    python = taken["A bare Python start"].seconds
    taken["The first call, which indexes"] = first
    rows: list[Row] = [
        [
            name,
            duration(it.seconds),
            Figure(it.seconds / python, QUIET_TARGET if name in quiet else None),
        ]
        for name, it in taken.items()
    ]
    title = f"A hook with nothing to say, with {RULES:,} rules and {runs:,} runs"
    return Table(title, ["", "Time", "Of a Python start"], rows)
