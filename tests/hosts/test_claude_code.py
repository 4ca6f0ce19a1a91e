"""Claude Code, in print mode."""

import gated
import loop
import scenario
import session
import team
from project import TOOLS, write
from script import Call, Json

PACKAGES = TOOLS / "claude-code/node_modules/@anthropic-ai"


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
        cls.project.put_on_path(next(PACKAGES.glob("claude-code-linux-*/claude")))
        cls.project.env |= {
            "ANTHROPIC_BASE_URL": cls.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_TMPDIR": cls.project.env["TMPDIR"],
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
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
