"""Tests penta with the real `codex exec`, in both versions of Codex's sub-agent
tools."""

import hashlib
import json
import re
from typing import ClassVar

import gated
import guard
import kernel_tasks
import loop
import scenario
import session
import team
from codex_trust import is_trusted, trust_hooks
from project import TOOLS, write
from script import Call, Json, Step, history

PACKAGES = TOOLS / "codex/node_modules/@openai"
WAIT = {"timeout_ms": 60_000}
CONFIG = """\
model = "{model}"
model_provider = "scripted"
approval_policy = "never"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
daemon_auto_start = false
daemon_updates = false
enable_request_compression = false
plugins = false
remote_plugin = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"

[projects."{root}"]
trust_level = "trusted"
"""


class Codex(session.Session):
    host = "codex"
    sandbox = "workspace-write"
    trusts_hooks = True
    model_name: ClassVar[str]
    trusted_at_first: ClassVar[bool | None]

    @classmethod
    def configure(cls) -> None:
        project = cls.project
        project.put_on_path(next(PACKAGES.glob("codex-linux-*/vendor/*/bin/codex")))
        project.env["SCRIPTED_API_KEY"] = "dummy"
        write(
            project.home / ".codex/config.toml",
            CONFIG.format(model=cls.model_name, url=cls.model.url, root=project.root),
        )
        for agent in scenario.AGENTS:
            write(
                project.root / f".codex/agents/{agent}.toml",
                f'name = "{agent}"\n'
                f'description = "{scenario.AGENT_DESCRIPTION}"\n'
                f'developer_instructions = "{scenario.AGENT_INSTRUCTIONS}"\n',
            )

    @classmethod
    def converse(cls) -> None:
        cls.trusted_at_first = is_trusted(cls.project)
        if cls.trusts_hooks:
            trust_hooks(cls.project)
        cls.project.run(
            "codex", "exec", f"--sandbox={cls.sandbox}", scenario.PARENT_TASK
        )


class CodexV1(Codex):
    """Drives Codex with multi-agent v1 and plain tool calls, as it does for a model
    outside its catalog."""

    model_name = "scripted"

    @classmethod
    def shell(cls, command: str) -> Call:
        return Call("exec_command", {"cmd": command})

    @classmethod
    def mcp(cls, tool: str, arguments: Json) -> Call:
        return Call(tool, arguments, "mcp__penta")

    @classmethod
    def spawn(cls, agent: str, task: str) -> Call:
        request = {"agent_type": agent, "message": task}
        return Call("spawn_agent", request, "multi_agent_v1")

    @classmethod
    def delegate(cls, agent: str, task: str) -> list[Step]:
        def wait_for_latest(request: Json) -> Call:
            ids = re.findall(r"agent_id\W+([\w-]{36})", json.dumps(history(request)))
            return Call("wait_agent", {"targets": ids[-1:]} | WAIT, "multi_agent_v1")

        return [cls.spawn(agent, task), wait_for_latest]


class CodexV2(Codex):
    """Drives Codex as for current models: multi-agent v2, code mode and forked
    children."""

    model_name = "gpt-6.2-sol"

    @classmethod
    def shell(cls, command: str) -> Call:
        return in_code("exec_command", {"cmd": command})

    @classmethod
    def mcp(cls, tool: str, arguments: Json) -> Call:
        return in_code(f"mcp__penta__{tool}", arguments)

    @classmethod
    def spawn(cls, agent: str, task: str) -> Call:
        name = "_".join(task.lower().split()[:3])
        request = {"agent_type": agent, "task_name": name, "message": cls.as_sent(task)}
        return Call("spawn_agent", request, "collaboration")

    @classmethod
    def delegate(cls, agent: str, task: str) -> list[Step]:
        return [cls.spawn(agent, task), Call("wait_agent", WAIT, "collaboration")]

    @classmethod
    def as_sent(cls, task: str) -> str:
        """Hash the task, since the real service encrypts it and hooks see only its
        name."""
        return hashlib.sha512(task.encode()).hexdigest()


def in_code(tool: str, arguments: Json) -> Call:
    return Call("exec", f"text(await tools.{tool}({json.dumps(arguments)}))")


class CodexV1Loop(CodexV1, loop.Loop):
    def test_doctor_follows_the_trust_that_codex_records(self) -> None:
        self.assertIs(self.trusted_at_first, False)
        self.assertIs(is_trusted(self.project), True)


class CodexV1Team(CodexV1, team.Team):
    pass


class CodexV2Loop(CodexV2, loop.Loop):
    pass


class CodexV1Gated(CodexV1, gated.Gated):
    pass


class CodexV2Guard(CodexV2, guard.Guard):
    sandbox = "danger-full-access"


class CodexV1UnhookedGuard(CodexV1, guard.Guard):
    """Until the hooks are trusted, only Codex's rules stop the agent, and they match
    only the plain command."""

    sandbox = "danger-full-access"
    trusts_hooks = False
    attempts = (guard.ACCEPT,)

    def test_the_agent_is_told_why_after_each_attempt(self) -> None:
        self.assert_told(scenario.PARENT_TASK, "approval required by policy", -1)


class CodexV2KernelTask(kernel_tasks.KernelTask, CodexV2):
    helper = "explorer"
    history = ".codex/sessions"

    @classmethod
    def create(cls, name: str, line: str) -> Call:
        patch = f"*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch"
        return Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")


class CodexV2KernelEditsSkills(kernel_tasks.KernelEditsSkills, CodexV2):
    skills = ".agents/skills"

    @classmethod
    def create(cls, name: str, line: str) -> Call:
        return CodexV2KernelTask.create(name, line)


class CodexV1KernelFailures(kernel_tasks.KernelFailures, CodexV1):
    pass
