"""Formats benchmark results and their targets as Markdown tables."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    value: float
    at_most: float | None = None
    at_least: float | None = None
    unit: str = "×"

    @property
    def is_miss(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)

    def __str__(self) -> str:
        digits = 0 if self.value >= 20 else 1 if self.value >= 2 else 2
        shown = f"{self.value:,.{digits}f}{self.unit}"
        for words, bound in [("at most", self.at_most), ("at least", self.at_least)]:
            if bound is not None:
                shown += f" ({words} {bound:,g})"
        return f"**{shown}: a miss**" if self.is_miss else shown


Row = Sequence[str | Figure]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Row]

    @property
    def misses(self) -> int:
        cells = (cell for row in self.rows for cell in row)
        return sum(isinstance(cell, Figure) and cell.is_miss for cell in cells)

    def __str__(self) -> str:
        head, *rows = (
            f"| {' | '.join(map(str, row))} |" for row in [self.header, *self.rows]
        )
        rule = "|---" * len(self.header) + "|"
        return "\n".join([f"## {self.title}", "", head, rule, *rows, ""])


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.02 else 1}f} ms"
