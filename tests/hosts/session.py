"""Defines the base class for tests that run a real host once.

A test class inherits from two subclasses. One, in a `test_HOST.py` file, says how to
drive the host. The other, such as `loop.Loop`, has the model's script and the
assertions."""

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
        """Return the script of the model's replies."""

    @classmethod
    @abstractmethod
    def shell(cls, command: str) -> Call:
        """Build the host's tool call that runs a shell command."""

    @classmethod
    @abstractmethod
    def mcp(cls, tool: str, arguments: Json) -> Call:
        """Build the host's tool call to one of penta's MCP tools."""

    @classmethod
    @abstractmethod
    def spawn(cls, agent: str, task: str) -> Call:
        """Build the host's tool call that starts a sub-agent."""

    @classmethod
    def delegate(cls, agent: str, task: str) -> list[Step]:
        """Build the steps that start a sub-agent and get its report."""
        return [cls.spawn(agent, task)]

    @classmethod
    def as_sent(cls, task: str) -> str:
        """Return a task's text as it appears in the sub-agent's requests."""
        return task

    @classmethod
    def prepare(cls) -> None:
        """Add the files and settings that this class's tests need to the project."""

    @classmethod
    @abstractmethod
    def configure(cls) -> None:
        """Configure the host as a user would have it before installing penta."""

    @classmethod
    @abstractmethod
    def converse(cls) -> None:
        """Give the host the parent's task, and wait until it exits."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.project = cls.enterClassContext(scratch_project(cls.__name__))
        cls.model = cls.enterClassContext(serving(cls.script()))
        cls.note_id = scenario.set_up(cls.project)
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
        """Return, as JSON text, one of the requests from the agent that was given
        `task`."""
        requests = self.model.requests[task]
        self.assertTrue(requests, f"no agent was given the task: {task}")
        return json.dumps(requests[index], ensure_ascii=False)

    def assert_told(self, task: str, text: str, index: int = 0) -> None:
        # Avoid assertIn, whose failure would print the host's whole prompt.
        self.assertTrue(text in self.request(task, index), f"not told: {text}")

    def assert_not_told(self, task: str, text: str) -> None:
        self.assertFalse(text in self.request(task, -1), f"told: {text}")

    def assert_archived(self, *children: str) -> None:
        """Assert that the archive has one run for the main conversation and one for
        each child."""
        agents = [run["agent"] for run in self.project.penta("library", "list")]
        self.assertCountEqual(agents, ["main", *children])

    def run_of(self, agent: str) -> Json:
        (listed,) = self.project.penta("library", "list", "--agent", agent)
        return dict(self.project.penta("library", "show", listed["id"]))
