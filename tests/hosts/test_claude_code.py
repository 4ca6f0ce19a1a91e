"""Claude Code, in print mode."""

import gated
import loop
import scenario
import session
import team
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
