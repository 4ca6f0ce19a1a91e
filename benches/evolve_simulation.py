"""Defines made-up tasks for `evolve.py`, with the scripted proposer and evaluator that
penta and the reference share.

A case needs the rules of one or two topics, and scores the share of them that the skill
gets right. The proposer picks one line of the feedback at random and proposes an edit
for it, often a bad one."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

TOPICS = [
    "dates",
    "paths",
    "locks",
    "quotes",
    "retries",
    "units",
    "nulls",
    "encodings",
    "limits",
    "caches",
]
FAMILIES = ["independent", "conflicting", "noisy", "flaky"]
# In these families no edit helps, and scores are as noisy as in `noisy` and `flaky`.
FUTILE = ["futile noisy", "futile flaky"]
TEST_CASES = 1000

Case = tuple[str, ...]
Edit = tuple[str | None, str | None]


def right(topic: str) -> str:
    return f"Follow the house style for {topic}."


def blanket(topic: str) -> str:
    return f"Treat everything as you would {topic}."


def rules_of(skill: str) -> list[str]:
    return re.findall(r"^- (.+)$", skill, re.MULTILINE)


def edited(skill: str, edit: Edit) -> str:
    old, new = edit
    line = f"- {new}\n" if new else ""
    return skill.replace(f"- {old}\n", line) if old else skill + line


@dataclass
class Simulation:
    family: str
    seed: int
    size: int
    calls: int = 0
    proposals: int = 0
    repeats: Counter[tuple[int, str]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        rng = random.Random(f"{self.family} {self.seed}")
        topics = rng.sample(TOPICS, len(TOPICS))
        known = topics[: 4 if self.family == "conflicting" else 2]
        # A blanket rule fixes its own topic, and breaks a topic that the skill had
        # right.
        self.breaks = {topic: rng.choice(known) for topic in topics[len(known) :]}
        self.skill = "## Rules\n\n" + "".join(f"- {right(topic)}\n" for topic in known)
        cases = [
            tuple(rng.sample(topics, rng.choice([1, 1, 2])))
            for _ in range(self.size + TEST_CASES)
        ]
        self.cases, self.test = cases[: self.size], cases[self.size :]

    def faults(self, skill: str, case: Case) -> list[str]:
        rules = rules_of(self.skill if self.family in FUTILE else skill)
        blankets = [topic for topic in self.breaks if blanket(topic) in rules]
        faults = []
        for topic in case:
            if culprits := [other for other in blankets if self.breaks[other] == topic]:
                faults.append(f"It was misled by the rule about {culprits[0]}.")
            elif right(topic) not in rules and topic not in blankets:
                faults.append(f"It mishandled {topic}.")
        return faults

    def true_score(self, skill: str) -> float:
        """Score a skill without noise, on cases that neither optimiser ever sees."""
        return sum(
            1 - len(self.faults(skill, case)) / len(case) for case in self.test
        ) / len(self.test)

    def evaluate(self, skill: str, number: int) -> tuple[float, str]:
        self.calls += 1
        key = (number, "\n".join(sorted(rules_of(skill))))
        self.repeats[key] += 1
        rng = random.Random(f"{self.seed} {key} {self.repeats[key]}")
        faults = self.faults(skill, self.cases[number])
        score = 1 - len(faults) / len(self.cases[number])
        if self.family.endswith("noisy"):
            score = min(1.0, max(0.0, rng.gauss(score, 0.15)))
        elif self.family.endswith("flaky"):
            score = float(rng.random() < 0.1 + 0.8 * score)
        return round(score, 3), " ".join(faults)

    def propose(self, skill: str, feedback: str) -> Edit:
        self.proposals += 1
        rng = random.Random(f"{self.seed} proposal {self.proposals}")
        faults = re.findall(
            r"It (mishandled|was misled by the rule about) (\w+)", feedback
        )
        roll = rng.random()
        manner = rng.choice(["Take care with", "Think about", "Look twice at", "Mind"])
        if not faults:
            return None, f"{manner} {rng.choice(TOPICS)}."
        fault, topic = rng.choice(faults)
        if roll < 0.4:
            return None, f"{manner} {topic}."
        if fault != "mishandled":
            return blanket(topic), right(topic) if roll < 0.8 else None
        if self.family == "conflicting" and roll < 0.7:
            return None, blanket(topic)
        return None, right(topic)
