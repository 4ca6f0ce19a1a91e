"""Tests a parent that delegates to a retired agent, and then to two others in turn."""

import scenario
from script import Script
from session import Session

RETIRED_TASK = "Tally everything by hand."
SECOND_TASK = "Draft the next order."


class Team(Session):
    @classmethod
    def script(cls) -> Script:
        return {
            scenario.PARENT_TASK: [
                cls.spawn(scenario.RETIRED_AGENT, RETIRED_TASK),
                *cls.delegate(scenario.AGENT, scenario.CHILD_TASK),
                *cls.delegate(scenario.SECOND_AGENT, SECOND_TASK),
                scenario.PARENT_ANSWER,
            ],
            RETIRED_TASK: ["Tallied."],
            scenario.CHILD_TASK: [scenario.CHILD_ANSWER],
            SECOND_TASK: ["Drafted."],
        }

    def test_a_retired_agent_is_refused(self) -> None:
        self.assertEqual(len(self.model.requests[RETIRED_TASK]), 0)
        self.assert_told(scenario.PARENT_TASK, "is retired", 1)

    def test_the_second_child_gets_the_result_of_the_first(self) -> None:
        self.assert_told(SECOND_TASK, scenario.CHILD_FINDING)

    def test_each_child_that_ran_is_archived_with_its_own_task(self) -> None:
        self.assert_archived(scenario.AGENT, scenario.SECOND_AGENT)
        self.assertIn(scenario.CHILD_TASK, self.run_of(scenario.AGENT)["task"])
        self.assertIn(SECOND_TASK, self.run_of(scenario.SECOND_AGENT)["task"])
