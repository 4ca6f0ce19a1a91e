"""Tests the real pi as a kernel that penta drives over RPC, and with PrimeAgent's
extension."""

import json
import unittest
from http import HTTPStatus
from typing import ClassVar

import guard
import scenario
import triggers
from model import Model, serving
from project import TOOLS, Project, scratch_project, write
from script import Call, Json, Script

TASK = "Put the count from the warehouse inventory into a report."
ANSWER = "The report has the count."
REFUSED_TASK = "Ask what the service refuses."
UNKNOWN_TASK = "Ask as somebody whom the service does not know."
BUSY_TASK = "Ask while the service is busy."
GUARDED_TASK = "Do what needs a yes."

PI_WITH_EXTENSION = ("pi", "--extension", ".prime/agent/extensions/penta.ts")

GUARD = """\
export default function (pi) {
  pi.on("tool_call", async (event, { ui }) => {
    if (event.input.command !== "touch guarded") return;
    ui.notify("Somebody has to agree");
    if (!(await ui.confirm("Go on?", ""))) return { block: true, reason: "Nobody agreed" };
  });
}
"""


def shell(command: str) -> Call:
    return Call("bash", {"command": command})


def script() -> Script:
    outage = [HTTPStatus.SERVICE_UNAVAILABLE]
    return {
        TASK: [
            shell(scenario.FAILED_COMMAND),
            shell(scenario.CORRECTED_COMMAND),
            Call("write", {"path": "report.txt", "content": "417"}),
            ANSWER,
        ],
        REFUSED_TASK: [shell(scenario.CORRECTED_COMMAND), HTTPStatus.BAD_REQUEST],
        UNKNOWN_TASK: [HTTPStatus.UNAUTHORIZED],
        BUSY_TASK: [lambda _: outage.pop() if outage else ANSWER],
        GUARDED_TASK: [shell("touch guarded"), ANSWER],
    }


def point_at(project: Project, model: Model) -> None:
    """Put the pinned pi on the project's PATH, connected to the scripted model."""
    project.put_on_path(TOOLS / "pi-node/env/bin/node")
    (project.bin / "pi").symlink_to(TOOLS / "pi/node_modules/.bin/pi")
    project.env["PI_OFFLINE"] = "1"
    provider = {
        "baseUrl": f"{model.url}/v1",
        "api": "openai-completions",
        "apiKey": "dummy",
        "models": [{"id": "scripted"}],
    }
    settings = {"defaultProvider": "local", "defaultModel": "scripted"}
    folder = project.home / ".pi/agent"
    write(folder / "models.json", json.dumps({"providers": {"local": provider}}))
    write(folder / "settings.json", json.dumps(settings))


class Pi(unittest.TestCase):
    project: ClassVar[Project]
    model: ClassVar[Model]

    @classmethod
    def setUpClass(cls) -> None:
        project = cls.project = cls.enterClassContext(scratch_project(cls.__name__))
        cls.model = cls.enterClassContext(serving(script()))
        point_at(project, cls.model)
        write(project.home / ".pi/agent/extensions/guard.js", GUARD)
        scenario.set_up(project)
        project.commit()

    def work(self, text: str) -> tuple[Json, str]:
        """Queue a task and run a worker. Return the task and the worker's output."""
        options = ("--kernel", "pi", "--agent", scenario.AGENT, "--retries", "0")
        task = self.project.penta("task", "add", text, *options)["id"]
        said = self.project.attempt("penta", "task", "work", task)
        return self.project.penta("task", "show", task), said.stdout + said.stderr

    def only_run(self, text: str) -> Json:
        (run,) = (r for r in self.project.penta("library", "list") if r["task"] == text)
        return dict(self.project.penta("library", "show", run["id"]))

    def test_a_task_ends_on_a_branch_and_is_archived_once(self) -> None:
        task, said = self.work(TASK)
        self.assertEqual(task["answer"], ANSWER, said)
        self.assertNotIn("warning", said)
        changed = self.project.run("git", "diff", "--name-only", "main", task["branch"])
        self.assertEqual(changed.split(), ["report.txt"])
        told = json.dumps(self.model.requests[TASK][0])
        self.assertEqual(told.count(scenario.RELEVANT_NOTE), 1)

        before = self.project.penta("library", "stats")["runs"]
        self.project.attempt("penta", "library", "import")
        self.assertEqual(self.project.penta("library", "stats")["runs"], before)
        self.assertEqual(list(self.project.home.glob(".pi/**/*.jsonl")), [])
        run = self.only_run(TASK)
        counts = [run[key] for key in ("tool_calls", "tool_errors", "tokens")]
        self.assertEqual(counts, [3, 1, 4 * 15])

    def test_an_api_error_fails_the_task_and_keeps_the_steps(self) -> None:
        task, said = self.work(REFUSED_TASK)
        self.assertEqual(task["state"], "failed")
        self.assertIn(HTTPStatus.BAD_REQUEST.description, said)
        run = self.only_run(REFUSED_TASK)
        self.assertEqual((run["ending"], run["tool_calls"]), ("api_error", 1))

    def test_a_key_that_is_refused_leaves_the_task_in_the_queue(self) -> None:
        task, said = self.work(UNKNOWN_TASK)
        self.assertIn("is not logged in", said)
        self.assertEqual(task["state"], "queued")

    def test_the_hosts_own_retry_is_waited_for(self) -> None:
        task, said = self.work(BUSY_TASK)
        self.assertEqual(task["answer"], ANSWER, said)
        self.assertEqual(len(self.model.requests[BUSY_TASK]), 2)

    def test_a_question_is_answered_with_no(self) -> None:
        task, said = self.work(GUARDED_TASK)
        self.assertEqual((task["state"], task["branch"]), ("done", None), said)
        self.assertIn("asked 1 question, which nobody", said)
        self.assertIn("Nobody agreed", json.dumps(self.model.requests[GUARDED_TASK]))


class PiTriggers(unittest.TestCase):
    def test_each_trigger_brings_its_rule_once_with_its_call(self) -> None:
        project = self.enterContext(scratch_project(type(self).__name__))
        calls = [shell(command) for command, _ in scenario.TRIGGERS]
        model = self.enterContext(serving({TASK: [*calls, ANSWER]}))
        point_at(project, model)
        scenario.set_up(project)
        project.penta("install", "prime-agent")
        project.run(*PI_WITH_EXTENSION, "--print", TASK)
        triggers.check(self, model.requests[TASK])
        told = json.dumps(model.requests[TASK][-1])
        self.assertEqual(told.count(scenario.RELEVANT_NOTE), 1)
        (run,) = project.penta("library", "list")
        self.assertEqual(run["given"]["calls"][scenario.PIPED_RULE.id], 1)


class PiGuard(unittest.TestCase):
    """An agent tries to land a review branch. pi stands in for PrimeAgent, which has
    the same extension interface."""

    def setUp(self) -> None:
        self.project = self.enterContext(scratch_project(self.id()))
        # The command changes to the project first, since a kernel starts in a temporary
        # worktree.
        accept = f"cd {self.project.root} && {guard.ACCEPT}"
        self.model = self.enterContext(serving({TASK: [shell(accept), ANSWER]}))
        point_at(self.project, self.model)
        scenario.set_up(self.project)
        self.project.penta("install", "prime-agent")
        guard.propose(self.project)

    def assert_refused(self) -> None:
        self.assertFalse(guard.has_landed(self.project))
        told = json.dumps(self.model.requests[TASK][-1])
        self.assertTrue(guard.REFUSAL.lower() in told.lower())

    def converse(self, allows: bool) -> None:
        """Give the task over RPC, and answer the one question that comes."""
        command = (*PI_WITH_EXTENSION, "--mode", "rpc")
        with self.project.json_dialogue(*command) as (say, events):
            say(type="prompt", message=TASK)
            questions = []
            for event in events:
                if event.get("method") == "confirm":
                    questions.append(event["message"])
                    say(type="extension_ui_response", id=event["id"], confirmed=allows)
                elif event["type"] == "agent_end":
                    break
        (question,) = questions
        self.assertIn(guard.ACCEPT, question)

    def test_the_branch_lands_if_the_person_says_yes(self) -> None:
        self.converse(allows=True)
        self.assertTrue(guard.has_landed(self.project))

    def test_the_branch_does_not_land_if_the_person_says_no(self) -> None:
        self.converse(allows=False)
        self.assert_refused()

    def test_the_branch_does_not_land_with_nobody_to_ask(self) -> None:
        self.project.run(*PI_WITH_EXTENSION, "--print", TASK)
        self.assert_refused()

    def test_the_branch_does_not_land_in_a_kernel_that_loads_no_extension(self) -> None:
        self.project.penta("task", "add", TASK, "--kernel", "pi", "--retries", "0")
        self.project.attempt("penta", "task", "work")
        self.assert_refused()
