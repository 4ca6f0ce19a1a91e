"""How costs grow with the archive, each beside the nearest thing that git or Python does."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import notes
from archive import Archive
from figures import Figure, Row, Table, duration
from timing import Measured, in_turns

SIZES = (1_000, 10_000, 100_000)
WARM_ROUNDS = 41
PYTHON = "A bare Python start"
GREP = "`git grep` through the journal"

Work = Callable[[Archive], Measured]
# By name, one measurement for each size.
Results = dict[str, list[Measured]]


def take(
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
    # What is timed, its peer, and the most that ten times the runs may cost.
    contests: list[tuple[str, Work, str, Work, int | None]] = [
        ("Import", Archive.import_anew, "`git fast-import`", Archive.git_fast_import, 10),
        ("Cache rebuild", Archive.rebuild_cache, GREP, Archive.git_grep, 10),
        ("First sync", Archive.first_sync, "`git push`", Archive.git_push, 10),
        ("A clone's first sync", Archive.first_fetch, "`git fetch`", Archive.git_fetch, 10),
        ("Mining", Archive.mine, GREP, Archive.git_grep, 12),
    ]  # fmt: skip
    works = {name: work for it in contests for name, work in (it[0:2], it[2:4])}
    taken = take(archives, works, rounds, warm_up=0)
    memory_limits = {"Import": 300, "Mining": 1000}

    def row(name: str, most: int | None) -> Row:
        *_, middle, large = taken[name]
        peak = Figure(large.megabytes, memory_limits.get(name), unit=" MB")
        growth = Figure(large.seconds / middle.seconds, at_most=most)
        return [name, *times(taken[name]), growth, peak]

    limits = {name: most for name, *_, most in contests}
    return Table(
        "Work on every run",
        ["", *sizes(archives), "Growth, last step", "Memory"],
        [row(name, limits.get(name)) for name in works],
    )


def warm(archives: Sequence[Archive], rounds: int) -> Table:
    children = {it.size: it.adopt_rules() for it in archives}
    notes.settle()
    # With -S, packages that hook into every start do not slow it down.
    python = (sys.executable, "-S", "-c", "import json,sys,re,pathlib")
    works: dict[str, Work] = {
        "Start hook": lambda it: children[it.size].start(),
        "Stop hook": lambda it: children[it.size].stop(),
        "Archiving that run, in the background": lambda it: children[it.size].archive(),
        "`cluster list`": lambda it: it.run("cluster", "list"),
        "`status`": lambda it: it.run("status"),
        PYTHON: lambda it: it.repo.run(*python),
    }
    taken = take(archives, works, WARM_ROUNDS, warm_up=3)
    taken |= take(archives, {"`report`": lambda it: it.run("report")}, rounds, 1)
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
