"""Tests the whole loop on a sub-agent that gets its context, reads the wrong file, and
then reads the right one. Its parent then meets each kind of trigger."""

import json

import scenario
import triggers
from script import Json, Script
from session import Session


class Loop(Session):
    @classmethod
    def script(cls) -> Script:
        return {
            scenario.PARENT_TASK: [
                cls.mcp("search", scenario.WIKI_SEARCH),
                *cls.delegate(scenario.AGENT, scenario.CHILD_TASK),
                *(cls.shell(command) for command, _ in scenario.TRIGGERS),
                scenario.PARENT_ANSWER,
            ],
            cls.as_sent(scenario.CHILD_TASK): [
                cls.shell(scenario.FAILED_COMMAND),
                cls.shell(scenario.CORRECTED_COMMAND),
                scenario.CHILD_ANSWER,
            ],
        }

    def test_the_parent_gets_the_project_rule(self) -> None:
        self.assert_told(scenario.PARENT_TASK, scenario.PROJECT_RULE.text)

    def test_a_rule_in_the_instruction_file_reaches_each_agent_once(self) -> None:
        for task in (scenario.PARENT_TASK, self.as_sent(scenario.CHILD_TASK)):
            with self.subTest(task):
                told = self.request(task, -1).count(scenario.SHARED_RULE.text)
                self.assertEqual(told, 1)

    def test_the_child_gets_its_rule(self) -> None:
        self.assert_told(self.as_sent(scenario.CHILD_TASK), scenario.AGENT_RULE.text)

    def test_the_child_gets_only_the_relevant_note(self) -> None:
        self.assert_told(self.as_sent(scenario.CHILD_TASK), scenario.RELEVANT_NOTE)
        self.assert_not_told(
            self.as_sent(scenario.CHILD_TASK), scenario.IRRELEVANT_NOTE
        )

    def test_each_trigger_brings_its_rule_once_with_its_call(self) -> None:
        triggers.check(self, self.model.requests[scenario.PARENT_TASK])

    def test_the_child_gets_a_rule_right_after_its_error(self) -> None:
        task, rule = self.as_sent(scenario.CHILD_TASK), scenario.ERROR_RULE.text
        told = [self.request(task, index).count(rule) for index in range(3)]
        self.assertEqual(told, [0, 1, 1])

    def test_the_child_reports_to_the_parent(self) -> None:
        self.assert_told(scenario.PARENT_TASK, scenario.CHILD_ANSWER, -1)

    def test_the_host_can_call_the_mcp_server(self) -> None:
        self.assert_told(scenario.PARENT_TASK, scenario.WIKI_FACT, -1)

    def test_the_hooks_archive_each_run_once_and_an_import_adds_nothing(self) -> None:
        with self.subTest("by the hooks alone"):
            self.check_archive()
        imported = self.project.penta("library", "import")
        self.assertEqual(imported["updated"] + imported["unchanged"], 2, imported)
        with self.subTest("after an import"):
            self.check_archive()

    def check_archive(self) -> None:
        self.assert_archived(scenario.AGENT)

        child = self.run_of(scenario.AGENT)
        self.assertEqual(
            calls(child),
            [
                (scenario.FAILED_COMMAND, "error"),
                (scenario.CORRECTED_COMMAND, "tool_result"),
            ],
        )
        self.assertEqual(child["outcome"], "success")
        self.assertIn(scenario.AGENT_RULE.id, child["given"]["rules"])
        self.assertEqual(
            child["given"]["calls"],
            {scenario.ERROR_RULE.id: 0, scenario.COMMAND_RULE.id: 1},
        )
        self.assertCountEqual(child["given"]["notes"], [self.note_id])

        main = self.run_of("main")
        self.assertIn(scenario.PARENT_ANSWER, json.dumps(main["timeline"]))
        # Codex's code mode keeps no record of a command that was blocked.
        ran = [it for it, _ in calls(main) if it != scenario.BLOCKED_COMMAND]
        self.assertEqual(
            ran, [it for it, _ in scenario.TRIGGERS if it != scenario.BLOCKED_COMMAND]
        )
        self.assertIn(scenario.PROJECT_RULE.id, main["given"]["rules"])
        self.assertIn(scenario.PIPED_RULE.id, main["given"]["calls"])

    def test_the_work_tree_stays_clean(self) -> None:
        self.assertEqual(self.project.run("git", "status", "--porcelain"), "")

    def test_no_hook_had_a_fault(self) -> None:
        self.assertEqual(self.project.penta("status")["faults"], [])

    def test_doctor_finds_that_the_hooks_fired(self) -> None:
        findings = self.project.penta("doctor")["findings"]
        levels = {f["check"]: f["level"] for f in findings if f["subject"] == self.host}
        self.assertEqual((levels["installed"], levels["fired"]), ("fine", "fine"))


SHELL_TOOLS = ("Bash", "bash", "exec_command", "terminal")


def calls(run: Json) -> list[tuple[str, str | None]]:
    """List each shell command of a run, with the type of the step that ended it."""
    steps = run["timeline"]
    endings = {
        s["id"]: s["type"] for s in steps if s["type"] in ("error", "tool_result")
    }
    return [
        (step["input"].get("command") or step["input"]["cmd"], endings.get(step["id"]))
        for step in steps
        if step["type"] == "tool_call" and step["tool"] in SHELL_TOOLS
    ]
