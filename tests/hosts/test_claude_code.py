"""Claude Code, in print mode."""

from typing import ClassVar
from unittest.mock import patch

import gated
import loop
import scenario
import session
import team
import worked
from model import Model
from project import TOOLS, Project, write
from script import Call, Json

PACKAGES = TOOLS / "claude-code/node_modules/@anthropic-ai"


def point_at(project: Project, model: Model) -> None:
    """Give the project the pinned host, talking to the scripted model."""
    project.put_on_path(next(PACKAGES.glob("claude-code-linux-*/claude")))
    project.env |= {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_TMPDIR": project.env["TMPDIR"],
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


class ClaudeCode(session.Session):
    host = "claude-code"
    in_background = False

    @classmethod
    def shell(cls, command: str) -> Call:
        return Call("Bash", {"command": command})

    @classmethod
    def mcp(cls, tool: str, arguments: Json) -> Call:
        return Call(f"mcp__penta__{tool}", arguments)

    @classmethod
    def spawn(cls, agent: str, task: str) -> Call:
        request = {"subagent_type": agent, "description": "Help", "prompt": task}
        return Call("Agent", request | {"run_in_background": cls.in_background})

    @classmethod
    def configure(cls) -> None:
        point_at(cls.project, cls.model)
        for agent in scenario.AGENTS:
            write(
                cls.project.root / f".claude/agents/{agent}.md",
                f"---\nname: {agent}\ndescription: {scenario.AGENT_DESCRIPTION}\n---\n"
                f"{scenario.AGENT_INSTRUCTIONS}\n",
            )

    @classmethod
    def converse(cls) -> None:
        cls.project.run(
            "claude",
            "--model=claude-sonnet-4-5",
            "--permission-mode=default",
            "--allowedTools=Agent,Bash(cat *),mcp__penta",
            "--print",
            scenario.PARENT_TASK,
        )


class ClaudeCodeLoop(ClaudeCode, loop.Loop):
    pass


class ClaudeCodeBackgroundLoop(ClaudeCode, loop.Loop):
    """The host's default: the parent's turn ends while its child is still working."""

    in_background = True


class ClaudeCodeTeam(ClaudeCode, team.Team):
    pass


class ClaudeCodeGated(ClaudeCode, gated.Gated):
    pass


class ClaudeCodeWorked(worked.Worked, ClaudeCode):
    helper = scenario.SECOND_AGENT
    history = ".claude/projects"

    @classmethod
    def create(cls, name: str, line: str) -> Call:
        return Call("Write", {"file_path": name, "content": f"{line}\n"})


class ClaudeCodeBackgroundWorked(ClaudeCodeWorked):
    """The host's default, in which it prints a result for each of several turns."""

    in_background = True


class ClaudeCodeStopped(worked.Stopped, ClaudeCode):
    definitions: ClassVar[Json] = {
        "brief": {
            "preset": "claude-code",
            "command": ["claude", "--model", "haiku", "--max-turns", "2"],
        }
    }

    @classmethod
    def converse(cls) -> None:
        cls.project.env["CLAUDE_CODE_MAX_RETRIES"] = "0"

    def test_a_definition_chooses_the_model_and_limits_the_turns(self) -> None:
        self.project.run("penta", "trust")
        _, said = self.work(worked.ENDLESS_TASK, "brief")
        self.assertIn("reached its limit of turns", said)
        run = self.run_for(worked.ENDLESS_TASK)
        self.assertEqual(run["ending"], "turn_limit")
        self.assertIn("haiku", run["model"])

    def test_with_no_key_it_says_how_to_log_in(self) -> None:
        with patch.dict(self.project.env, ANTHROPIC_API_KEY=""):
            _, said = self.work("Do anything.", self.host)
        self.assertIn("claude auth login", said)
