"""Tests penta with the real Claude Code, in print mode."""

from typing import ClassVar
from unittest.mock import patch

import gated
import guard
import kernel_tasks
import loop
import scenario
import session
import team
from model import Model
from project import TOOLS, Project, write
from script import Call, Json, Script

PACKAGES = TOOLS / "claude-code/node_modules/@anthropic-ai"


def point_at(project: Project, model: Model) -> None:
    """Put the pinned Claude Code on the project's PATH, connected to the scripted
    model."""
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
    permission_mode = "default"
    allowed_tools = "Agent,Bash(cat *),mcp__penta"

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
            f"--permission-mode={cls.permission_mode}",
            f"--allowedTools={cls.allowed_tools}",
            "--print",
            scenario.PARENT_TASK,
        )


class ClaudeCodeLoop(ClaudeCode, loop.Loop):
    pass


class ClaudeCodeLateImport(ClaudeCode):
    """AGENTS.md and CLAUDE.md each have a copy of a rule, and then `install` makes one
    import the other. A person accepts the branch that penta proposes for that."""

    @classmethod
    def script(cls) -> Script:
        return {scenario.PARENT_TASK: [scenario.PARENT_ANSWER]}

    @classmethod
    def prepare(cls) -> None:
        shared = (cls.project.root / "AGENTS.md").read_text(encoding="utf-8")
        write(cls.project.root / "CLAUDE.md", shared)

    @classmethod
    def converse(cls) -> None:
        cls.project.run("penta", "drain")
        (proposed,) = cls.project.penta("review", "list")
        cls.project.penta("review", "accept", proposed["branch"])
        super().converse()

    def test_the_rule_arrives_once(self) -> None:
        told = self.request(scenario.PARENT_TASK).count(scenario.SHARED_RULE.text)
        self.assertEqual(told, 1)


class ClaudeCodeNestedInstructions(ClaudeCode):
    """The project has an AGENTS.md in a subfolder, and no CLAUDE.md."""

    nested_rule = "Write every query with sqlx."

    @classmethod
    def script(cls) -> Script:
        read = Call("Read", {"file_path": str(cls.project.root / "api/main.rs")})
        return {scenario.PARENT_TASK: [read, scenario.PARENT_ANSWER]}

    @classmethod
    def prepare(cls) -> None:
        write(cls.project.root / "api/AGENTS.md", f"{cls.nested_rule}\n")
        write(cls.project.root / "api/main.rs", "fn main() {}\n")

    def test_the_nested_file_and_the_shared_rule_arrive_once(self) -> None:
        for rule in (self.nested_rule, scenario.SHARED_RULE.text):
            with self.subTest(rule):
                self.assertEqual(self.request(scenario.PARENT_TASK, -1).count(rule), 1)


class ClaudeCodeBackgroundLoop(ClaudeCode, loop.Loop):
    """Runs the child in the background, as is the host's default, so the parent's turn
    ends first."""

    in_background = True


class ClaudeCodeTeam(ClaudeCode, team.Team):
    pass


class ClaudeCodeGated(ClaudeCode, gated.Gated):
    pass


class ClaudeCodeGuard(ClaudeCode, guard.Guard):
    """The permission rule and the hook both ask for approval, which nobody can give in
    print mode."""

    allowed_tools = "Bash"

    def test_the_agent_is_told_why_after_each_attempt(self) -> None:
        # The permission rule matches only the plain command, and its refusal is in the
        # host's own words. The hook refuses the wrapped command.
        self.assert_told(scenario.PARENT_TASK, "you haven't granted it yet", -1)
        self.assert_told(scenario.PARENT_TASK, guard.REFUSAL, -1)


class ClaudeCodeBypassingGuard(ClaudeCode, guard.Guard):
    permission_mode = "bypassPermissions"

    @classmethod
    def configure(cls) -> None:
        super().configure()
        # Inside the seal the user is root, and Claude Code otherwise refuses this mode
        # to root.
        cls.project.env["IS_SANDBOX"] = "1"


class ClaudeCodeAsked(ClaudeCode):
    """Acts as the user, and approves every command that Claude Code asks about."""

    questions: ClassVar[list[str]] = []

    @classmethod
    def script(cls) -> Script:
        calls = map(cls.shell, ("penta review list", guard.WRAPPED_ACCEPT))
        return {scenario.PARENT_TASK: [*calls, scenario.PARENT_ANSWER]}

    @classmethod
    def prepare(cls) -> None:
        guard.propose(cls.project)

    @classmethod
    def converse(cls) -> None:
        streams = ("--input-format=stream-json", "--output-format=stream-json")
        asking = ("--permission-mode=default", "--permission-prompt-tool=stdio")
        command = ("claude", "--print", "--verbose", "--allowedTools=Bash")
        with cls.project.json_dialogue(*command, *streams, *asking) as (say, events):
            say(type="user", message={"role": "user", "content": scenario.PARENT_TASK})
            for event in events:
                if event["type"] == "control_request":
                    call = event["request"]["input"]
                    cls.questions.append(call["command"])
                    yes = {"behavior": "allow", "updatedInput": call}
                    reply = {"subtype": "success", "request_id": event["request_id"]}
                    say(type="control_response", response=reply | {"response": yes})
                elif event["type"] == "result":
                    break

    def test_only_the_decision_is_asked_about_and_a_yes_lands_it(self) -> None:
        self.assertEqual(self.questions, [guard.WRAPPED_ACCEPT])
        self.assertTrue(guard.has_landed(self.project))


class ClaudeCodeKernelTask(kernel_tasks.KernelTask, ClaudeCode):
    helper = scenario.SECOND_AGENT
    history = ".claude/projects"

    @classmethod
    def create(cls, name: str, line: str) -> Call:
        return Call("Write", {"file_path": name, "content": f"{line}\n"})


class ClaudeCodeBackgroundKernelTask(ClaudeCodeKernelTask):
    """Runs the child in the background, so the host prints a result for each of several
    turns."""

    in_background = True


class ClaudeCodeKernelEditsSkills(kernel_tasks.KernelEditsSkills, ClaudeCode):
    skills = ".claude/skills"

    @classmethod
    def create(cls, name: str, line: str) -> Call:
        return ClaudeCodeKernelTask.create(name, line)

    def test_the_refused_call_is_named(self) -> None:
        self.assertIn("refused calls", self.said)


class ClaudeCodeKernelFailures(kernel_tasks.KernelFailures, ClaudeCode):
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
        _, said = self.work(kernel_tasks.ENDLESS_TASK, "brief")
        self.assertIn("reached its limit of turns", said)
        run = self.run_for(kernel_tasks.ENDLESS_TASK)
        self.assertEqual(run["ending"], "turn_limit")
        self.assertIn("haiku", run["model"])

    def test_with_no_key_it_says_how_to_log_in(self) -> None:
        with patch.dict(self.project.env, ANTHROPIC_API_KEY=""):
            _, said = self.work("Do anything.", self.host)
        self.assertIn("claude auth login", said)
