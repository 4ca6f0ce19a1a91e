#!/usr/bin/env python3
"""Counts the evaluator calls of `penta gepa evolve` beside those of the reference, `gepa` 0.1.4.

    pip install gepa==0.1.4
    python3 benches/evolve.py target/release/penta

The reference runs first. Its cost is the budget at which its mean score comes within 0.02 of where it
ends, as if it knew when to stop, and it pays for no held-out test. penta then gets half of that, for its
search and its held-out test together. A run of penta that suggests nothing scores as the seed skill does.
"""

import argparse
import importlib
import json
import re
import socketserver
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from evolve_simulation import FAMILIES, FUTILE, Simulation, edited
from timing import Repository

# The reference optimiser runs until it has made this many evaluator calls for each
# case.
REFERENCE_CALLS = 25
NEAR = 0.02
SKILL = "skills/work/SKILL.md"


class Reference:
    """Runs the reference optimiser, acting as the adapter, logger and stop condition
    that `gepa.optimize` takes."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self.gepa = simulation, importlib.import_module("gepa")
        self.curve = [(0, simulation.true_score(simulation.skill))]
        self.leader = simulation.skill

    def evaluate(
        self, batch: list[int], candidate: dict[str, str], capture_traces: bool = False
    ) -> object:
        scores, feedback = zip(
            *(self.simulation.evaluate(candidate["skill"], case) for case in batch),
            strict=True,
        )
        return self.gepa.EvaluationBatch(
            list(feedback), list(scores), list(feedback) if capture_traces else None
        )

    def make_reflective_dataset(
        self, _: object, batch: Any, __: object
    ) -> dict[str, list[dict[str, str]]]:
        return {"skill": [{"Feedback": feedback} for feedback in batch.trajectories]}

    def propose_new_texts(
        self,
        candidate: dict[str, str],
        data: Mapping[str, Sequence[Mapping[str, str]]],
        _: object,
    ) -> dict[str, str]:
        feedback = " ".join(row["Feedback"] for row in data["skill"])
        return {
            "skill": edited(
                candidate["skill"],
                self.simulation.propose(candidate["skill"], feedback),
            )
        }

    def log(self, message: str) -> None:
        pass

    def __call__(self, state: Any) -> bool:
        scores = state.program_full_scores_val_set
        leader = state.program_candidates[scores.index(max(scores))]["skill"]
        if leader != self.leader:
            self.leader = leader
            self.curve.append(
                (self.simulation.calls, self.simulation.true_score(leader))
            )
        return self.simulation.calls >= REFERENCE_CALLS * self.simulation.size

    def run(self) -> "Reference":
        # The reference scores each kept candidate on its whole validation set, so it
        # needs fewer calls with a third of the cases in that set than with half.
        cases, third = list(range(self.simulation.size)), self.simulation.size // 3
        self.gepa.optimize(
            seed_candidate={"skill": self.simulation.skill},
            trainset=cases[third:],
            valset=cases[:third],
            adapter=self,
            cache_evaluation=True,
            stop_callbacks=self,
            logger=self,
            seed=self.simulation.seed,
        )
        return self

    def score_at(self, calls: int) -> float:
        return [score for spent, score in self.curve if spent <= calls][-1]


def answer(simulation: Simulation, request: list[str]) -> str:
    """Answer a request from penta. The evaluator command sends a case's name and a
    folder, and the model command sends "model" and the prompt's file."""
    if request[0] == "model":
        prompt = Path(request[1]).read_text()
        skill = re.split(r"=== (?:BEGIN|END).*\n", prompt)[1]
        old, new = simulation.propose(
            skill, " ".join(re.findall(r"^Feedback: (.*)", prompt, re.MULTILINE))
        )
        op = "add" if old is None else "delete" if new is None else "replace"
        return json.dumps(
            {"edits": [{"op": op, "section": "Rules", "old": old, "text": new}]}
        )
    score, feedback = simulation.evaluate(
        (Path(request[1]) / SKILL).read_text(), int(request[0].split("-")[-1])
    )
    return json.dumps({"score": score, "feedback": feedback})


def with_penta(penta: Path, simulation: Simulation, budget: int) -> float | None:
    """Run `penta gepa evolve`, and return the true score of the skill that it suggests,
    if any."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            request = self.rfile.readline().decode().strip().split(" ", 1)
            self.wfile.write(answer(simulation, request).encode())

    with (
        tempfile.TemporaryDirectory() as home,
        socketserver.TCPServer(("127.0.0.1", 0), Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        ask = f'exec 3<>/dev/tcp/127.0.0.1/{server.server_address[1]}; echo "%s" >&3; cat <&3'
        settings = {
            "format": 1,
            "eval": {"evaluator": ["bash", "-c", ask % "$PENTA_CASE $PENTA_KNOWLEDGE"]},
            "models": {
                "backends": {
                    "m": {
                        "command": [
                            "bash",
                            "-c",
                            "cat > ~/prompt; " + ask % "model $HOME/prompt",
                        ]
                    }
                }
            },
            "evolve": {
                "evaluations": budget,
                "deterministic": not simulation.family.endswith(("noisy", "flaky")),
            },
        }
        files = {
            ".penta/config.md": f"---\n{json.dumps(settings)}\n---\n",
            SKILL: simulation.skill,
        }
        for number, case in enumerate(simulation.cases):
            files[f".penta/evals/{simulation.seed}-{number}.md"] = (
                f"Work with {' and '.join(case)}.\n"
            )
        repo = Repository.create(Path(home))
        repo.write(files)
        done = repo.run(
            penta,
            "gepa",
            "evolve",
            "work",
            "--trust",
            "--json",
            f"--seed={simulation.seed}",
        )
        result = json.loads(done.output)
        server.shutdown()
    if not simulation.calls == result["evaluations"] <= budget:
        raise SystemExit(
            f"penta made {simulation.calls} calls, and counted {result['evaluations']} of {budget}"
        )
    if result["suggestion"] is None:
        return None
    skill = simulation.skill
    for edit in result["suggestion"]["evolution"]["edits"]:
        skill = edited(skill, (edit.get("old"), edit.get("new")))
    return simulation.true_score(skill)


def compare(penta: Path, family: str, seeds: range, size: int) -> None:
    references = [Reference(Simulation(family, seed, size)).run() for seed in seeds]
    curve = [
        mean(it.score_at(calls) for it in references)
        for calls in range(REFERENCE_CALLS * size)
    ]
    cost = next(calls for calls, score in enumerate(curve) if score >= curve[-1] - NEAR)
    simulations = [Simulation(family, seed, size) for seed in seeds]
    score = mean(
        with_penta(penta, it, cost // 2) or it.true_score(it.skill)
        for it in simulations
    )
    calls = mean(it.calls for it in simulations)
    cells = [
        family,
        f"{curve[0]:.3f}",
        cost,
        f"{curve[cost]:.3f}",
        f"{calls:.0f} ({calls / cost:.0%})",
        f"{score:.3f}",
    ]
    print(*cells, sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("penta", type=Path)
    parser.add_argument("families", nargs="*", default=FAMILIES + FUTILE)
    parser.add_argument("--cases", type=int, default=90)
    parser.add_argument(
        "--seeds", type=int, default=10, help="twice as many for the futile families"
    )
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    penta, first = given.penta.resolve(), given.first_seed
    print(
        "Family | Seed skill | Reference's calls | Its score | penta's calls | Its score"
    )
    for family in given.families:
        if family in FUTILE:
            simulations = [
                Simulation(family, first + seed, given.cases)
                for seed in range(2 * given.seeds)
            ]
            suggestions = sum(
                with_penta(penta, simulation, 200) is not None
                for simulation in simulations
            )
            print(
                f"{family}: {suggestions} of {len(simulations)} runs made a suggestion",
                flush=True,
            )
        else:
            compare(penta, family, range(first, first + given.seeds), given.cases)


if __name__ == "__main__":
    main()
