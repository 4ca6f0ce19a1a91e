"""Tests that the gate sends a sub-agent back once, and then passes its corrected
work."""

import scenario
from project import write
from script import Script
from session import Session

TASK = "Write a function that adds up the stock."
FIRST = "```python\ndef total(stock): return 0\n```"
SECOND = "```python\ndef total(stock): return sum(stock)\n```"
FINDING = "It adds nothing up"


class Gated(Session):
    @classmethod
    def script(cls) -> Script:
        return {
            scenario.PARENT_TASK: [
                *cls.delegate(scenario.AGENT, TASK),
                scenario.PARENT_ANSWER,
            ],
            TASK: [FIRST, SECOND],
        }

    @classmethod
    def prepare(cls) -> None:
        penta = cls.project.root / ".penta"
        settings = (penta / "config.md").read_text()
        write(
            penta / "config.md",
            settings.replace("format: 1\n", "format: 1\ngate: {hooks: true}\n", 1),
        )
        write(
            penta / "gate/roles/sums.md",
            f"---\ncommand: grep -q 'sum(' || {{ echo {FINDING}; exit 1; }}\n---\n",
        )
        cls.project.commit()
        cls.project.penta("trust")

    def test_the_child_is_sent_back_once_with_the_finding(self) -> None:
        self.assertEqual(len(self.model.requests[TASK]), 2)
        self.assert_told(TASK, FINDING, 1)

    def test_the_parent_gets_the_repaired_work(self) -> None:
        self.assert_told(scenario.PARENT_TASK, "return sum(stock)", -1)

    def test_the_second_round_passes_and_is_the_outcome(self) -> None:
        (gate,) = self.project.penta("gate", "status")
        self.assertEqual((gate["verdict"], gate["rounds"]), ("pass", 2))
        run = self.run_of(scenario.AGENT)
        self.assertEqual((run["outcome"], run["outcome_source"]), ("success", "gate"))
