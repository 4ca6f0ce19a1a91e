"""Times `penta insights` and `penta library import` beside ccusage, on real Claude Code
history that is repeated under other ids."""

import itertools
import json
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import peers
from figures import Figure, Row, Table, duration
from timing import Measured, Repository, in_turns

INSIGHTS, FIRST, SECOND = "`penta insights`", "First import", "Second import"
PEER = peers.label("ccusage")
GROWTH = 10
MAX_MEGABYTES = 500
# The second group of a UUID is overwritten in each copy.
UUID = re.compile(rb"(?<=[0-9a-f]{8}-)[0-9a-f]{4}(?=-[0-9a-f]{4}-[0-9a-f]{4}-)")
API_ID = re.compile(rb'("msg_|"req_|toolu_)')


def with_other_ids(text: bytes, copy: int) -> bytes:
    """Give sessions, rows, messages and calls the ids that they have in one copy."""
    if copy == 0:
        return text
    mark = b"%04x" % copy
    return API_ID.sub(rb"\g<1>" + mark, UUID.sub(mark, text))


def build(folders: Sequence[Path], target: Path, size: float) -> int:
    """Copy the folders' sessions to `target` again and again, until it holds `size`
    bytes. Return how many it holds."""
    sessions = [
        (number, session)
        for number, folder in enumerate(folders)
        for session in folder.glob("*.jsonl")
    ]
    if not any(session.stat().st_size for _, session in sessions):
        sys.exit("--insights takes folders that hold Claude Code's sessions")
    # Sessions have random names, so in this order any size is a fair sample.
    sessions.sort(key=lambda it: it[1].name)
    written = 0
    for copy in itertools.count():
        for number, session in sessions:
            if written >= size:
                return written
            for file in [session, *session.with_suffix("").rglob("*.jsonl")]:
                name = with_other_ids(bytes(file.relative_to(session.parent)), copy)
                path = target / f"{number}-{copy}" / name.decode()
                path.parent.mkdir(parents=True, exist_ok=True)
                written += path.write_bytes(with_other_ids(file.read_bytes(), copy))
    return written


def contest(
    penta: Path, scratch: Path, history: Path, rounds: int
) -> tuple[dict[str, Measured], list[Row]]:
    """Time every command on one history. Also return what the two tools counted."""
    repo = Repository.create(scratch)
    (repo.home / ".claude").symlink_to(history.parent)
    insights = (penta, "insights", history)
    peer = (peers.node_program("ccusage"), "claude", "daily", "--offline", "--json")
    archives: list[Repository] = []

    def first_import() -> Measured:
        if archives:
            shutil.rmtree(archives.pop().root)
        archives.append(Repository.create(scratch))
        archives[0].run(penta, "init")
        return import_history()

    def import_history() -> Measured:
        return archives[0].run(penta, "library", "import", history)

    ours = json.loads(repo.run(*insights, "--json").output)
    theirs = json.loads(repo.run(*peer).output)["totals"]
    counted: list[Row] = [
        (INSIGHTS, f"{ours['tokens']['total']:,}", f"${ours['cost_usd']:,.2f}"),
        (PEER, f"{theirs['totalTokens']:,}", f"${theirs['totalCost']:,.2f}"),
    ]
    contestants = {
        PEER: lambda: repo.run(*peer),
        INSIGHTS: lambda: repo.run(*insights),
        FIRST: first_import,
        SECOND: import_history,
    }
    return in_turns(contestants, rounds, warm_up=0), counted


def side_by_side(size: int, measured: dict[str, Measured]) -> Table:
    def row(name: str, other: str, at_most: float) -> Row:
        own = measured[name]
        ratio = Figure(own.seconds / measured[other].seconds, at_most=at_most)
        memory = Figure(own.megabytes, at_most=MAX_MEGABYTES, unit=" MB")
        return (name, duration(own.seconds), ratio, other, memory)

    peer = measured[PEER]
    return Table(
        f"{size / 1e9:.2f} GB of Claude Code history",
        ["Command", "Time", "Ratio", "To", "Peak memory"],
        [
            (PEER, duration(peer.seconds), "", "", Figure(peer.megabytes, unit=" MB")),
            row(INSIGHTS, PEER, 1),
            row(FIRST, PEER, 2),
            row(SECOND, FIRST, 0.1),
        ],
    )


def growth(
    factor: float, small: dict[str, Measured], large: dict[str, Measured]
) -> Table:
    def row(name: str) -> Row:
        at_most = None if name == PEER else round(factor, 1)
        time = large[name].seconds / small[name].seconds
        memory = large[name].megabytes / small[name].megabytes
        return (name, Figure(time, at_most), Figure(memory, at_most))

    title = f"Growth with {factor:.1f} times the history"
    return Table(title, ["Command", "Time", "Peak memory"], [*map(row, large)])


def measure(
    penta: Path, scratch: Path, folders: Sequence[Path], gigabytes: float, rounds: int
) -> list[Table]:
    small, large = scratch / "small/projects", scratch / "large/projects"
    small_size = build(folders, small, gigabytes * 1e9 / GROWTH)
    large_size = build(folders, large, gigabytes * 1e9)
    on_small, _ = contest(penta, scratch, small, rounds)
    on_large, counted = contest(penta, scratch, large, rounds)
    return [
        side_by_side(large_size, on_large),
        growth(large_size / small_size, on_small, on_large),
        Table("What was counted", ["Command", "Tokens", "Cost"], counted),
    ]
