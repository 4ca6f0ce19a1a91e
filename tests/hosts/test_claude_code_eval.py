"""Runs an A/B test of skills and memory, with the real Claude Code as the kernel.

Both sides use the same scripted model, which has no knowledge of its own. A note in its
prompt tells it which file to read, and a skill that it loads through the host tells it
which line to copy."""

import json
import re
import unittest
from typing import ClassVar

from model import serving
from project import Project, scratch_project, write
from script import Call, Json, Reply, Script
from test_claude_code import point_at

TASK = "Write the port of the service to port.txt"
NOTE = "The port of the service is set in live.ini"
SKILL = ".claude/skills/ports/SKILL.md"


def skill(key: str) -> str:
    return f"---\nname: ports\ndescription: Finding ports\n---\nCopy the key <{key}>.\n"


def found(pattern: str, request: Json) -> str | None:
    match = re.search(pattern, json.dumps(request))
    return match[1] if match else None


def read_settings(request: Json) -> Reply:
    file = found(r"is set in (\w+\.ini)", request) or "sample.ini"
    return Call("Bash", {"command": f"cat {file}"})


def write_port(request: Json) -> Reply:
    key = found(r"Copy the key <(\w+)>", request)
    port = found(rf"{key}_port=(\d+)", request)
    return Call("Bash", {"command": f"echo {port} > port.txt"})


SCRIPT: Script = {
    TASK: [Call("Skill", {"skill": "ports"}), read_settings, write_port, "Written."]
}


class ClaudeCodeEval(unittest.TestCase):
    project: ClassVar[Project]
    exit_code: ClassVar[int]
    report: ClassVar[Json]

    @classmethod
    def setUpClass(cls) -> None:
        project = cls.project = cls.enterClassContext(scratch_project(cls.__name__))
        point_at(project, cls.enterClassContext(serving(SCRIPT)))
        allowed = {"permissions": {"allow": ["Bash", "Skill"]}}
        write(project.home / ".claude/settings.json", json.dumps(allowed))
        write(project.root / "live.ini", "public_port=443\nadmin_port=9443\n")
        write(project.root / "sample.ini", "public_port=80\nadmin_port=9080\n")
        project.penta("init")
        project.penta("install", "claude-code")
        project.commit()
        check = "cat port.txt; grep -qx 443 port.txt"
        project.penta("eval", "add", TASK, "--kernel=claude-code", "--check", check)

        write(project.root / SKILL, skill("public"))
        note = project.penta("memory", "add", NOTE)
        project.commit()
        write(project.root / SKILL, skill("admin"))
        (project.root / note["path"]).unlink()

        done = project.attempt(
            "penta", "--json", "eval", "run", "--against=main", "--repeat=6"
        )
        cls.exit_code, cls.report = done.returncode, json.loads(done.stdout)

    def test_worse_skills_and_memory_are_a_regression(self) -> None:
        self.assertEqual(self.report["errors"], 0, self.report)
        comparison = self.report["comparison"]
        self.assertEqual((self.exit_code, comparison["verdict"]), (1, "worse"))
        self.assertEqual((comparison["pairs"], comparison["difference"]), (6, -1))

    def test_each_side_acts_on_its_own_skill_and_memory(self) -> None:
        (case,) = self.report["cases"]
        for side, port in ((case["base"], "443"), (case, "9080")):
            for trial in side["trials"]:
                tools = [step["tool"] for step in trial["trace"] if "tool" in step]
                self.assertEqual(tools, ["Skill", "Bash", "Bash"])
                self.assertEqual(trial["feedback"], port)
                self.assertEqual(trial["answer"], "Written.")

    def test_nothing_is_archived_or_left_behind(self) -> None:
        self.assertEqual(self.project.penta("library", "list"), [])
        self.assertFalse((self.project.root / "port.txt").exists())
        self.assertEqual(
            len(self.project.run("git", "worktree", "list").splitlines()), 1
        )
