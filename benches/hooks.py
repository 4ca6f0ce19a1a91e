"""Times Claude Code's hooks for a sub-agent that gets notes, rules and siblings'
results."""

import itertools
import json
import sys
from pathlib import Path

from notes import TASK
from timing import Measured, Repository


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
        if "make db-up" not in done.output or "Notes for this task" not in done.output:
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
