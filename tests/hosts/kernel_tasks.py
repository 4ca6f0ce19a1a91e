"""Tests a real host as the kernel that `penta task work` starts."""

import json
from abc import abstractmethod
from http import HTTPStatus
from typing import ClassVar

import scenario
from loop import calls
from project import write
from script import Call, Json, Script
from session import Session

TASK = "Put the count from the warehouse inventory into a report."
REPORT = "report.txt"
COPY = f"cp {REPORT} copy.txt && git status --short"
ANSWER = "The report has the count."
REFUSED_TASK = "Ask what the service refuses."
UNKNOWN_TASK = "Ask as somebody whom the service does not know."
ENDLESS_TASK = "Read the inventory again and again."


class AsKernel(Session):
    @classmethod
    def work(cls, text: str, kernel: str) -> tuple[Json, str]:
        """Queue a task and run a worker. Return the task and the worker's output."""
        options = ("--kernel", kernel, "--agent", scenario.AGENT, "--retries", "0")
        task = cls.project.penta("task", "add", text, *options)["id"]
        said = cls.project.attempt("penta", "task", "work", task)
        return cls.project.penta("task", "show", task), said.stdout + said.stderr


class KernelTask(AsKernel):
    """Runs one task on a built-in kernel, with no definition or trust. The agent makes
    a failed call, delegates, writes a file and runs a command."""

    helper: ClassVar[str]
    # The folder below HOME in which the host keeps its transcripts.
    history: ClassVar[str]
    task: ClassVar[Json]
    said: ClassVar[str]

    @classmethod
    @abstractmethod
    def create(cls, name: str, line: str) -> Call:
        """Build a call to the host's own tool for writing a file."""

    @classmethod
    def script(cls) -> Script:
        return {
            TASK: [
                cls.shell(scenario.FAILED_COMMAND),
                *cls.delegate(cls.helper, scenario.CHILD_TASK),
                cls.create(REPORT, "417"),
                cls.shell(COPY),
                ANSWER,
            ],
            cls.as_sent(scenario.CHILD_TASK): [
                cls.shell(scenario.CORRECTED_COMMAND),
                scenario.CHILD_ANSWER,
            ],
        }

    @classmethod
    def converse(cls) -> None:
        cls.task, cls.said = cls.work(TASK, cls.host)

    def test_the_context_reaches_the_model_once(self) -> None:
        self.assertEqual(self.request(TASK).count(scenario.RELEVANT_NOTE), 1)
        self.assert_told(TASK, scenario.AGENT_RULE.text)
        self.assert_not_told(TASK, scenario.IRRELEVANT_NOTE)

    def test_neither_the_host_nor_its_hooks_repeat_a_rule(self) -> None:
        for rule in (scenario.SHARED_RULE, scenario.ERROR_RULE):
            with self.subTest(rule.text):
                self.assertEqual(self.request(TASK, -1).count(rule.text), 1)

    def test_the_branch_has_the_edits_and_nothing_else(self) -> None:
        branch = self.task["branch"]
        self.assertEqual(self.task["answer"], ANSWER, self.said)
        changed = self.project.run("git", "diff", "--name-only", "main", branch)
        self.assertEqual(changed.split(), ["copy.txt", REPORT])
        self.assertEqual(self.project.run("git", "show", f"{branch}:copy.txt"), "417\n")
        self.assertEqual(self.project.run("git", "status", "--porcelain"), "")
        self.assertNotIn("warning", self.said)

    def test_the_runs_have_their_steps_and_tokens(self) -> None:
        own, child = self.run_of(scenario.AGENT), self.run_of(self.helper)
        self.assertEqual(
            calls(own), [(scenario.FAILED_COMMAND, "error"), (COPY, "tool_result")]
        )
        self.assertEqual(calls(child), [(scenario.CORRECTED_COMMAND, "tool_result")])
        self.assertEqual(own["tokens"], 15 * len(self.model.requests[TASK]))
        self.assertEqual(child["tokens"], 15 * 2)

    def test_each_run_is_archived_once_whatever_is_imported(self) -> None:
        history = self.project.home / self.history
        self.project.penta("library", "import")
        skipped = self.project.penta("library", "import", str(history))["skipped"]
        self.assertEqual(json.dumps(skipped).count("a kernel's run"), 2, skipped)
        agents = [run["agent"] for run in self.project.penta("library", "list")]
        self.assertCountEqual(agents, [scenario.AGENT, self.helper])


class KernelEditsSkills(AsKernel):
    """The agent writes a skill and a note. It also tries to write a file beside the
    folder of skills, which the host still protects."""

    skills: ClassVar[str]
    task: ClassVar[Json]
    said: ClassVar[str]

    @classmethod
    @abstractmethod
    def create(cls, name: str, line: str) -> Call:
        """Build a call to the host's own tool for writing a file."""

    @classmethod
    def script(cls) -> Script:
        return {
            TASK: [
                cls.create(f"{cls.skills}/{REPORT}", "417"),
                cls.create(f"{cls.skills}/../{REPORT}", "417"),
                cls.shell("penta memory add 'There are 417 pallets.'"),
                ANSWER,
            ]
        }

    @classmethod
    def converse(cls) -> None:
        cls.task, cls.said = cls.work(TASK, cls.host)

    def test_the_branch_has_the_skill_and_the_note_and_nothing_else(self) -> None:
        self.assertTrue(self.task.get("branch"), self.said)
        branch = self.task["branch"]
        diff = self.project.run("git", "diff", "--name-only", "main", branch)
        skill, note = diff.split()
        self.assertEqual(skill, f"{self.skills}/{REPORT}")
        self.assertTrue(note.startswith(".memory/"), note)


class KernelFailures(AsKernel):
    """Tests the ways in which a host can end without an answer."""

    definitions: ClassVar[Json] = {}

    @classmethod
    def script(cls) -> Script:
        read = cls.shell(scenario.CORRECTED_COMMAND)
        return {
            REFUSED_TASK: [read, HTTPStatus.BAD_REQUEST],
            UNKNOWN_TASK: [HTTPStatus.UNAUTHORIZED],
            ENDLESS_TASK: [read],
        }

    @classmethod
    def prepare(cls) -> None:
        settings = f"format: 1\nkernels: {json.dumps({'definitions': cls.definitions})}"
        write(cls.project.root / ".penta/config.md", f"---\n{settings}\n---\n")

    @classmethod
    def converse(cls) -> None:
        """Do nothing, because each test starts the host with its own task."""

    def run_for(self, text: str) -> Json:
        (run,) = (r for r in self.project.penta("library", "list") if r["task"] == text)
        return dict(self.project.penta("library", "show", run["id"]))

    def test_an_api_error_fails_the_task_and_keeps_the_steps(self) -> None:
        task, said = self.work(REFUSED_TASK, self.host)
        self.assertEqual(task["state"], "failed")
        self.assertIn(HTTPStatus.BAD_REQUEST.description, said)
        run = self.run_for(REFUSED_TASK)
        self.assertEqual(run["ending"], "api_error")
        self.assertEqual(calls(run), [(scenario.CORRECTED_COMMAND, "tool_result")])

    def test_a_key_that_is_refused_leaves_the_task_in_the_queue(self) -> None:
        task, said = self.work(UNKNOWN_TASK, self.host)
        self.assertIn("is not logged in", said)
        self.assertEqual(task["state"], "queued")
