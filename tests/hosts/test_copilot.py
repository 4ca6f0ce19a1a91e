"""Tests penta with the real GitHub Copilot CLI, in prompt mode."""

import gated
import loop
import scenario
import session
from project import TOOLS, write
from script import Call, Json


class Copilot(session.Session):
    host = "copilot"

    @classmethod
    def shell(cls, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run a command"})

    @classmethod
    def mcp(cls, tool: str, arguments: Json) -> Call:
        return Call(f"penta-{tool}", arguments)

    @classmethod
    def spawn(cls, agent: str, task: str) -> Call:
        request = {"agent_type": agent, "prompt": task, "description": "Take stock"}
        return Call("task", request | {"name": "helper", "mode": "sync"})

    @classmethod
    def configure(cls) -> None:
        (program,) = TOOLS.glob("copilot/node_modules/@github/copilot-*/copilot")
        cls.project.put_on_path(program)
        cls.project.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{cls.model.url}/v1",
            "COPILOT_MODEL": "scripted",
            # This also trusts the folder.
            "COPILOT_ALLOW_ALL": "true",
            # The program unpacks itself there, which is then done only once.
            "XDG_CACHE_HOME": str(TOOLS / "copilot/cache"),
        }
        write(
            cls.project.root / f".github/agents/{scenario.AGENT}.agent.md",
            f"---\nname: {scenario.AGENT}\ndescription: {scenario.AGENT_DESCRIPTION}\n"
            f"---\n{scenario.AGENT_INSTRUCTIONS}\n",
        )

    @classmethod
    def converse(cls) -> None:
        cls.project.run("copilot", "--prompt", scenario.PARENT_TASK, "--allow-all")


class CopilotLoop(Copilot, loop.Loop):
    """Copilot CLI also runs the hooks that penta has installed for Claude Code."""

    @classmethod
    def prepare(cls) -> None:
        cls.project.penta("install", "claude-code")
        # Copilot CLI would load AGENTS.md once more through this file's import.
        (cls.project.root / "CLAUDE.md").unlink(missing_ok=True)

    def test_the_context_arrives_once(self) -> None:
        for task, rule in (
            (scenario.PARENT_TASK, scenario.PROJECT_RULE),
            (scenario.CHILD_TASK, scenario.AGENT_RULE),
        ):
            self.assertEqual(self.request(task, -1).count(rule.text), 1, task)


class CopilotGated(Copilot, gated.Gated):
    """The sub-agent stops before Copilot CLI has written its task to the transcript."""
