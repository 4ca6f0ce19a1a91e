#!/usr/bin/env python3
"""Time the start and stop hooks, with a large archive, against starting Python.

The repository has 50 notes and 5 adopted rules, and each child gets its task and three
siblings' results. The archiving that a stop hook leaves to another process is waited
for between rounds, and is timed apart.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from history import write_runs
from timing import Repository

TARGETS = {"start hook": 0.5, "stop hook": 1.0}
NOTES = Path(__file__).parent / "data/notes.jsonl"
TASK = "The checkout tests fail in CI after the database migration. Find out why."


def prepare(top: Path, penta: Path, runs: int) -> Repository:
    repo = Repository.create(top)
    repo.run(penta, "init")
    for line in NOTES.read_text(encoding="utf-8").splitlines()[::4]:
        repo.run(penta, "memory", "add", json.loads(line)["text"])
    (repo.root / ".gepa/applied").mkdir()
    for n in range(5):
        keys = f"id: r{n}\nkind: recovery\nrule: Rule {n}.\ntarget: skills/a.md"
        text = f"---\n{keys}\nagents: [agent-0]\n---\n"
        (repo.root / f".gepa/applied/r{n}.md").write_text(text)
    repo.run("git", "add", "--all")
    repo.run("git", "commit", "--quiet", "--message=Set up")
    write_runs(top / "runs.jsonl", runs)
    repo.run(penta, "library", "import", top / "runs.jsonl")
    return repo


def one_child(repo: Repository, penta: Path, child: str) -> dict[str, float]:
    def fire(event: str, **own: object) -> tuple[float, str]:
        payload = json.dumps({"hook_event_name": event, "session_id": "s", **own})
        return repo.run(penta, "hook", "claude-code", stdin=payload)

    who = {"agent_id": child, "agent_type": "agent-0"}
    request = {"subagent_type": "agent-0", "prompt": TASK}
    fire("PreToolUse", tool_name="Agent", tool_input=request)
    start, context = fire("SubagentStart", **who)
    if "Rule 4" not in context or "Notes for this task" not in context:
        sys.exit(f"the child did not get its context: {context}")
    transcript = repo.home / f"{child}.jsonl"
    row = {"sessionId": "s", "agentId": child, "isSidechain": True}
    rows = [
        {**row, "type": role, "message": {"role": role, "content": text}}
        for role, text in [("user", TASK), ("assistant", f"It is {child}.")]
    ]
    transcript.write_text("".join(json.dumps(it) + "\n" for it in rows))
    stop, _ = fire(
        "SubagentStop",
        agent_transcript_path=str(transcript),
        last_assistant_message=f"It is {child}.",
        **who,
    )
    archiving, _ = repo.run(penta, "cluster", "list")
    return {"start hook": start, "stop hook": stop, "archiving": archiving}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("penta", type=Path, help="a release build")
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=41)
    parser.add_argument("--python", default=sys.executable, help="the one to time")
    args = parser.parse_args()
    penta, rounds = args.penta.resolve(), []
    with tempfile.TemporaryDirectory() as folder:
        repo = prepare(Path(folder), penta, args.runs)
        for n in range(args.rounds + 3):
            times = one_child(repo, penta, f"a{n}")
            python, _ = repo.run(args.python, "-c", "import json,sys,re,pathlib")
            rounds.append({**times, "python": python})
    medians = {
        key: statistics.median(it[key] for it in rounds[3:]) for key in rounds[0]
    }
    for name, median in medians.items():
        ratio = f"{median / medians['python']:.2f} of Python's"
        target = (
            f"  {ratio} (target: at most {TARGETS[name]})" if name in TARGETS else ""
        )
        print(f"{name:<12} {median * 1000:7.1f} ms{target}")


if __name__ == "__main__":
    main()
