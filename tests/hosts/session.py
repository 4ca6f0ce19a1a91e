"""One run of a real host. A host's file says how to drive it, and a story what happens."""

import json
import unittest
from abc import ABC, abstractmethod
from typing import ClassVar

import scenario
from model import Model, serving
from project import Project, scratch_project, write
from script import Call, Json, Script, Step


class Session(unittest.TestCase, ABC):
    """Runs a host once, with penta installed. The tests then look at what happened."""

    host: ClassVar[str]
    project: ClassVar[Project]
    model: ClassVar[Model]
    note_id: ClassVar[str]

    @classmethod
    @abstractmethod
    def script(cls) -> Script:
        """What the model says."""

    @classmethod
    @abstractmethod
    def shell(cls, command: str) -> Call:
        """The call that runs a command."""

    @classmethod
    @abstractmethod
    def mcp(cls, tool: str, arguments: Json) -> Call:
        """The call to one of penta's MCP tools."""

    @classmethod
    @abstractmethod
    def spawn(cls, agent: str, task: str) -> Call:
        """The call that starts a sub-agent."""

    @classmethod
    def delegate(cls, agent: str, task: str) -> list[Step]:
        """The steps that start a sub-agent and get its report."""
        return [cls.spawn(agent, task)]

    @classmethod
    def as_sent(cls, task: str) -> str:
        """A task as the sub-agent's requests carry it."""
        return task

    @classmethod
    def prepare(cls) -> None:
        """Give the project what the story needs."""

    @classmethod
    @abstractmethod
    def configure(cls) -> None:
        """Set the host up as a user has it before penta comes."""

    @classmethod
    @abstractmethod
    def converse(cls) -> None:
        """Give the host the parent's task, and wait until it exits."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.project = cls.enterClassContext(scratch_project(cls.__name__))
        cls.model = cls.enterClassContext(serving(cls.script()))
        cls.note_id = scenario.set_scene(cls.project)
        cls.prepare()
        cls.configure()
        cls.project.penta("install", cls.host)
        cls.project.commit()
        try:
            cls.converse()
        finally:
            requests = json.dumps(cls.model.requests, indent=1)
            write(cls.project.scratch / "requests.json", requests)

    def request(self, task: str, index: int = 0) -> str:
        """One of the requests that the agent with this task sent, as text."""
        requests = self.model.requests[task]
        self.assertTrue(requests, f"no agent was given the task: {task}")
        return json.dumps(requests[index], ensure_ascii=False)

    def assert_told(self, task: str, text: str, index: int = 0) -> None:
        # Not assertIn, which would print the host's whole prompt.
        self.assertTrue(text in self.request(task, index), f"not told: {text}")

    def assert_not_told(self, task: str, text: str) -> None:
        self.assertFalse(text in self.request(task, -1), f"told: {text}")

    def assert_archived(self, *children: str) -> None:
        """The archive has the main conversation and these agents, once each."""
        agents = [run["agent"] for run in self.project.penta("library", "list")]
        self.assertCountEqual(agents, ["main", *children])

    def run_of(self, agent: str) -> Json:
        (listed,) = self.project.penta("library", "list", "--agent", agent)
        return dict(self.project.penta("library", "show", listed["id"]))
