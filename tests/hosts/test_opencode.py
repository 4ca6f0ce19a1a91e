"""Tests penta with the real OpenCode, through `opencode run`."""

import json

import loop
import scenario
import session
from project import TOOLS, write
from script import Call, Json

SWITCHED_OFF = ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH")


class OpenCode(session.Session):
    host = "opencode"

    @classmethod
    def shell(cls, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run a command"})

    @classmethod
    def mcp(cls, tool: str, arguments: Json) -> Call:
        return Call(f"penta_{tool}", arguments)

    @classmethod
    def spawn(cls, agent: str, task: str) -> Call:
        request = {"subagent_type": agent, "prompt": task, "description": "Take stock"}
        return Call("task", request)

    @classmethod
    def configure(cls) -> None:
        # Beside the usual build, npm may install one for older processors.
        builds = TOOLS.glob("opencode/node_modules/opencode-linux-*/bin/opencode")
        cls.project.put_on_path(min(builds))
        cls.project.env |= {f"OPENCODE_DISABLE_{it}": "1" for it in SWITCHED_OFF}
        # OpenCode tries to install the types for plugins, and would wait for a network.
        cls.project.env["npm_config_offline"] = "true"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{cls.model.url}/v1", "apiKey": "dummy"},
            "models": {"scripted": {}},
        }
        agent = {
            "mode": "subagent",
            "description": scenario.AGENT_DESCRIPTION,
            "prompt": scenario.AGENT_INSTRUCTIONS,
        }
        settings = {
            "provider": {"local": provider},
            "model": "local/scripted",
            "agent": {scenario.AGENT: agent},
            "permission": "allow",
            "snapshot": False,
        }
        write(cls.project.home / ".config/opencode/opencode.json", json.dumps(settings))

    @classmethod
    def converse(cls) -> None:
        cls.project.run("opencode", "run", scenario.PARENT_TASK)


class OpenCodeLoop(OpenCode, loop.Loop):
    pass
