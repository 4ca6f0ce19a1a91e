"""Tests penta with the real Hermes in one-shot mode, and penta's commands in its
plugin."""

import json
import time

import guard
import loop
import scenario
import session
import team
from project import TOOLS, write
from script import Call, Json

CONFIG = """\
model:
  provider: custom
  default: scripted
  base_url: {url}/v1
  api_key: dummy
  context_length: 200000
agent:
  verify_on_stop: false
curator:
  enabled: false
model_catalog:
  enabled: false
security:
  allow_lazy_installs: false
  tirith_enabled: false
"""


class Hermes(session.Session):
    host = "hermes"

    @classmethod
    def shell(cls, command: str) -> Call:
        return Call("terminal", {"command": command})

    @classmethod
    def mcp(cls, tool: str, arguments: Json) -> Call:
        return Call(f"mcp__penta__{tool}", arguments)

    @classmethod
    def spawn(cls, agent: str, task: str) -> Call:
        return Call("delegate_task", {"goal": f"[agent: {agent}] {task}"})

    @classmethod
    def configure(cls) -> None:
        cls.project.put_on_path(TOOLS / "hermes/bin/hermes")
        folder = cls.project.home / ".hermes"
        write(folder / "config.yaml", CONFIG.format(url=cls.model.url))
        # Hermes checks for updates unless it finds the result of a recent check.
        checked = {"ts": time.time(), "behind": 0, "rev": None, "ver": "0.19.0"}
        write(folder / ".update_check", json.dumps(checked))

    @classmethod
    def converse(cls) -> None:
        cls.project.run("hermes", "-z", scenario.PARENT_TASK)


class HermesTeam(Hermes, team.Team):
    pass


class HermesGuard(Hermes, guard.Guard):
    """Hermes's one-shot mode approves whatever a plugin asks about, so penta has to
    refuse."""


class HermesLoop(Hermes, loop.Loop):
    def test_pentas_commands_work_through_the_plugin(self) -> None:
        for command, expected in {
            "cluster list": scenario.AGENT,
            # `hermes memory` is the host's own command, which no plugin can extend.
            "penta memory show project": scenario.RELEVANT_NOTE,
            "wiki status": "wiki/yard.md",
            "library stats": scenario.AGENT,
        }.items():
            with self.subTest(command):
                self.assertIn(expected, self.project.run("hermes", *command.split()))

    def test_the_plugin_passes_on_exit_codes(self) -> None:
        for command, code, message in (
            ("penta memory add Hello --agent newcomer", 1, "once it is permanent"),
            ("wiki show nowhere", 2, "there is no page"),
        ):
            with self.subTest(command):
                done = self.project.attempt("hermes", *command.split())
                self.assertIn(message, done.stderr)
                self.assertEqual(done.returncode, code)
