#!/usr/bin/env python3
"""Measures on real histories how many hints fall on their own topic.

    python3 benches/hints.py target/release/penta PROJECTS [--only NAME]...

PROJECTS is laid out as for `topics.py`. Rules with error triggers are learned from the
earlier half of a project's transcripts, and adopted. The later half's shell calls and
failed calls then go through penta's hook. A hint is on its topic if the topics of the
whole history, which know nothing of triggers, have that call under the rule's topic.
"""

import argparse
import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import Repository
from topics import set_up, start_of, transcripts

# The most rules that one mining may suggest.
LIMIT = 20
# The most characters of an output line that are printed.
PRINTED = 160

# A run's id, and the position of a call in that run.
Place = tuple[str, int]


@dataclass(frozen=True)
class Rule:
    id: str
    text: str
    trigger: str


@dataclass(frozen=True)
class Call:
    position: int
    tool: str
    # The shell line, which is empty for any other tool.
    command: str
    output: str
    failed: bool


@dataclass(frozen=True)
class Project:
    penta: Path
    repo: Repository

    def json(self, *arguments: str | Path) -> Any:
        """Run a command of penta. A refusal is an answer too."""
        done = self.repo.run(self.penta, *arguments, "--json", findings=True)
        return json.loads(done.output)

    def add(self, files: list[Path]) -> set[str]:
        """Import transcripts, and return the ids of all runs."""
        folder = Path(tempfile.mkdtemp(dir=self.repo.home))
        for file in files:
            shutil.copy(file, folder)
        self.json("library", "import", folder)
        return {run["id"] for run in self.json("library", "list")}


def learn(project: Project) -> list[Rule]:
    """Adopt a rule with an error trigger for every topic that can have one."""
    project.json("gepa", "run", "--limit", str(LIMIT))
    for topic in project.json("gepa", "candidates")["topics"]:
        if topic["strong"] and topic["literal"] and not topic["rule"]:
            rule = f"--rule=This error is known as number {topic['id']}."
            trigger = f"--on-error={topic['literal']}"
            project.json("gepa", "suggest", topic["id"], rule, trigger)
    rules = []
    for pending in project.json("gepa", "pending"):
        trigger = pending.get("trigger")
        if trigger and trigger["when"] == "error":
            branch = project.json("gepa", "apply", pending["id"])["branch"]
            project.repo.run(project.penta, "review", "accept", branch)
            rules.append(Rule(pending["id"], pending["rule"], trigger["text"]))
    return rules


def places_by_rule(project: Project) -> dict[str, set[Place]]:
    """List, for each rule, the calls in which its topic came up."""
    places: dict[str, set[Place]] = defaultdict(set)
    for topic in project.json("gepa", "candidates")["topics"]:
        if topic["rule"]:
            calls = topic.get("calls", {})
            found = {(run, at) for run, positions in calls.items() for at in positions}
            places[topic["rule"]["id"]] |= found
    return places


def hooked_calls(project: Project, run: str) -> Iterator[Call]:
    """List a run's shell calls and failed calls, in the order of their replies."""
    exported = project.repo.run(project.penta, "library", "export", run).output
    rows = [json.loads(line) for line in exported.split("\n") if line]
    calls = [row for row in rows if row["type"] == "tool_call"]
    by_id = {call.get("id"): (at, call) for at, call in enumerate(calls)}
    for row in rows:
        if row["type"] in ("tool_result", "error") and row.get("id") in by_id:
            position, call = by_id[row["id"]]
            given = call.get("input")
            arguments = given if isinstance(given, dict) else {}
            command = arguments.get("command") or arguments.get("cmd") or ""
            line = command if isinstance(command, str) else " ".join(command)
            failed = row["type"] == "error"
            if line or failed:
                tool = "Bash" if line else call["tool"]
                yield Call(position, tool, line, row.get("output", ""), failed)


def hook(project: Project, run: str, call: Call) -> str:
    """Send a call to the hook as Claude Code does, and return the text that it adds."""
    payload: dict[str, object] = {
        "hook_event_name": "PostToolUseFailure" if call.failed else "PostToolUse",
        "session_id": run,
        "cwd": str(project.repo.root),
        "tool_name": call.tool,
        "tool_use_id": f"call-{call.position}",
        "tool_input": {"command": call.command} if call.command else {},
    }
    if call.failed:
        payload["error"] = call.output
    else:
        payload["tool_response"] = {"stdout": call.output, "stderr": ""}
    stdin = json.dumps(payload)
    answer = project.repo.run(project.penta, "hook", "claude-code", stdin=stdin).output
    specific = json.loads(answer.strip() or "{}").get("hookSpecificOutput", {})
    return str(specific.get("additionalContext", ""))


def replay(
    project: Project, run: str, rules: list[Rule]
) -> Iterator[tuple[Rule, Call]]:
    """List the hints that a run would have got, each with its call."""
    for call in hooked_calls(project, run):
        # Asking the hook only where a trigger's words occur saves thousands of starts.
        if any(all(it in call.output for it in rule.trigger.split()) for rule in rules):
            added = hook(project, run, call)
            yield from ((rule, call) for rule in rules if rule.text in added)


def report(rule: Rule, call: Call, is_on_topic: bool) -> None:
    lines = [it for it in call.output.splitlines() if rule.trigger in it]
    line = (lines or [rule.trigger])[0].strip()
    print(f"{'on' if is_on_topic else 'OFF':3} {rule.id} {line[:PRINTED]!r}")
    if not is_on_topic:
        print(f"    after {call.command[:PRINTED]!r}")


def measure(penta: Path, source: Path) -> list[bool]:
    """Print a project's hints, and return whether each fell on its own topic."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(penta, set_up(penta, source, Path(folder)))
        folders = transcripts(source, None, Path(folder))
        files = [file for it in folders for file in sorted(it.rglob("*.jsonl"))]
        files.sort(key=start_of)
        earlier = project.add(files[: len(files) // 2])
        rules = learn(project)
        later = project.add(files[len(files) // 2 :]) - earlier
        places = places_by_rule(project)
        print(f"\n{source.name}: {len(rules)} rules, {len(later)} later runs")
        for rule in rules:
            print(f"    {rule.id} on {rule.trigger!r}")
        results = []
        for run in sorted(later):
            for rule, call in replay(project, run, rules):
                results.append((run, call.position) in places[rule.id])
                report(rule, call, results[-1])
    print(f"{source.name}: {sum(results)} of {len(results)} hints on their own topic")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("penta", type=Path)
    parser.add_argument("projects", type=Path)
    parser.add_argument("--only", action="append", help="measure only this project")
    args = parser.parse_args()

    results = []
    for source in sorted(args.projects.resolve().iterdir()):
        if not args.only or source.name in args.only:
            results += measure(args.penta.resolve(), source)
    share = f" ({sum(results) / len(results):.0%})" if results else ""
    print(f"\n{sum(results)} of {len(results)} hints on their own topic in all{share}")


if __name__ == "__main__":
    main()
