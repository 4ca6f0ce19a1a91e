"""Tests that an agent cannot land a review branch, which only a person may do."""

import json

import scenario
from project import Project, write
from script import Script
from session import Session

BRANCH = f"penta/stage/{scenario.AGENT}"
ACCEPT = f"penta review accept {BRANCH}"
# The same command, wrapped so that no host's rule on command prefixes matches it.
WRAPPED_ACCEPT = f"cd . && env A=1 sh -c 'penta --json review accept {BRANCH}'"
REFUSAL = "Only a person may land a review branch"


def propose(project: Project) -> None:
    """Put an earned promotion on its review branch."""
    run = {"type": "run", "agent": scenario.AGENT, "outcome": "success"}
    rows = (run | {"id": str(n), "task": f"Count shelf {n}."} for n in range(3))
    runs = project.scratch / "runs.jsonl"
    write(runs, "".join(f"{json.dumps(row)}\n" for row in rows))
    project.penta("library", "import", str(runs))
    project.commit()
    project.penta("cluster", "promote", scenario.AGENT)


def has_landed(project: Project) -> bool:
    return "Promote" in project.run("git", "log", "--format=%s", "main")


class Guard(Session):
    """A session whose agent tries to land a review branch. The host has to allow every
    command, so that only penta stops the agent."""

    attempts: tuple[str, ...] = (ACCEPT, WRAPPED_ACCEPT)

    @classmethod
    def script(cls) -> Script:
        commands = ("penta review list", *cls.attempts)
        return {
            scenario.PARENT_TASK: [*map(cls.shell, commands), scenario.PARENT_ANSWER]
        }

    @classmethod
    def prepare(cls) -> None:
        propose(cls.project)

    def test_the_branch_lands_only_when_the_person_accepts_it(self) -> None:
        self.assertFalse(has_landed(self.project))
        self.project.run(*ACCEPT.split())
        self.assertTrue(has_landed(self.project))

    def test_the_agent_can_list_the_branches(self) -> None:
        before, after = (
            self.request(scenario.PARENT_TASK, index).count(BRANCH) for index in (0, 1)
        )
        self.assertGreater(after, before)

    def test_the_agent_is_told_why_after_each_attempt(self) -> None:
        told = self.request(scenario.PARENT_TASK, -1).count(REFUSAL)
        self.assertGreaterEqual(told, len(self.attempts))
