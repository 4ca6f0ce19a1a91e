"""Measures how costs grow with the archive, each beside a baseline in git or Python."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import notes
from archive import Archive
from figures import Figure, Row, Table, duration
from timing import PYTHON_START, Measured, in_turns

SIZES = (1_000, 10_000, 100_000)
WARM_ROUNDS = 41
PYTHON = "A bare Python start"
GREP = "`git grep` through the journal"

Work = Callable[[Archive], Measured]
# Results map each operation's name to one measurement for each archive size.
Results = dict[str, list[Measured]]


def measure_each(
    archives: Sequence[Archive], works: Mapping[str, Work], rounds: int, warm_up: int
) -> Results:
    turns = {
        (name, it.size): partial(work, it)
        for it in archives
        for name, work in works.items()
    }
    taken = in_turns(turns, rounds, warm_up)
    return {name: [taken[name, it.size] for it in archives] for name in works}


def times(each: Sequence[Measured]) -> list[str]:
    return [duration(it.seconds) for it in each]


def bulk(archives: Sequence[Archive], rounds: int) -> Table:
    # Each comparison has penta's operation, its baseline, and the largest factor by
    # which the time may grow for ten times the runs.
    comparisons: list[tuple[str, Work, str, Work, int | None]] = [
        ("Import", Archive.import_anew, "`git fast-import`", Archive.git_fast_import, 10),
        ("Cache rebuild", Archive.rebuild_cache, GREP, Archive.git_grep, 10),
        ("First sync", Archive.first_sync, "`git push`", Archive.git_push, 10),
        ("A clone's first sync", Archive.first_fetch, "`git fetch`", Archive.git_fetch, 10),
        ("Mining", Archive.mine, GREP, Archive.git_grep, 12),
    ]  # fmt: skip
    works: dict[str, Work] = {}
    for name, work, baseline_name, baseline, _ in comparisons:
        works[name] = work
        works[baseline_name] = baseline
    taken = measure_each(archives, works, rounds, warm_up=0)
    memory_limits = {"Import": 300, "Mining": 1000}

    def row(name: str, most: int | None) -> Row:
        *_, middle, large = taken[name]
        peak = Figure(large.megabytes, memory_limits.get(name), unit=" MB")
        growth = Figure(large.seconds / middle.seconds, at_most=most)
        return [name, *times(taken[name]), growth, peak]

    limits = {name: most for name, *_, most in comparisons}
    return Table(
        "Work on every run",
        ["", *sizes(archives), "Growth, last step", "Memory"],
        [row(name, limits.get(name)) for name in works],
    )


def warm(archives: Sequence[Archive], rounds: int) -> Table:
    children = {it.size: it.adopt_rules() for it in archives}
    notes.settle()
    works: dict[str, Work] = {
        "Start hook": lambda it: children[it.size].start(),
        "Stop hook": lambda it: children[it.size].stop(),
        "Archiving that run, in the background": lambda it: children[it.size].archive(),
        "`cluster list`": lambda it: it.run("cluster", "list"),
        "`status`": lambda it: it.run("status"),
        PYTHON: lambda it: it.repo.run(*PYTHON_START),
    }
    taken = measure_each(archives, works, WARM_ROUNDS, warm_up=3)
    taken |= measure_each(
        archives, {"`report`": lambda it: it.run("report")}, rounds, 1
    )
    flat = ["Start hook", "Stop hook", "`cluster list`", "`status`"]
    of_python = {"Start hook": 0.5, "Stop hook": 1}
    rows: list[Row] = [
        [
            name,
            *times(each),
            Figure(each[-1].seconds / each[0].seconds, 2 if name in flat else None),
            Figure(each[-1].seconds / taken[PYTHON][-1].seconds, of_python.get(name)),
        ]
        for name, each in taken.items()
    ]
    return Table(
        "With a warm cache",
        ["", *sizes(archives), "Growth, both steps", "Of a Python start"],
        rows,
    )


def sizes(archives: Sequence[Archive]) -> list[str]:
    return [f"{it.size:,} runs" for it in archives]


def measure(penta: Path, scratch: Path, rounds: int) -> list[Table]:
    archives = [Archive(penta, scratch, size) for size in SIZES]
    return [bulk(archives, rounds), warm(archives, rounds)]
