"""A table that is written once, and shown as HTML, Markdown or CSV, or set for a paper."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pictale.evaluation.intervals import Score
from pictale.io.results import Cell, to_csv
from pictale.report.wording import scored

Entry = str | int | Score


@dataclass(frozen=True)
class ReportTable:
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    marked: frozenset[int] = frozenset()
    """The rows that a reader must not miss."""
    quiet: frozenset[int] = frozenset()
    """The rows that are there for comparison."""
    form: str = ".2f"

    def __bool__(self) -> bool:
        return bool(self.rows)

    def csv(self) -> str:
        """A score takes three columns: its value and the ends of its interval."""
        header = [
            f"{title}{end}"
            for column, title in enumerate(self.header)
            for end in (("", " low", " high") if self._has_scores(column) else ("",))
        ]
        return to_csv(header, map(self._cells, self.rows))

    def markdown(self) -> str:
        header, *rows = self.texts(escaped)
        return "\n".join(
            f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *rows)
        )

    def texts(self, escape: Callable[[str], str] = str) -> list[list[str]]:
        return [
            [scored(x, self.form) if isinstance(x, Score) else escape(str(x)) for x in row]
            for row in (self.header, *self.rows)
        ]

    def _has_scores(self, column: int) -> bool:
        return any(isinstance(row[column], Score) for row in self.rows)

    def _cells(self, row: Sequence[Entry]) -> Iterator[Cell]:
        for column, entry in enumerate(row):
            if isinstance(entry, Score):
                yield from (round(x, 4) for x in (entry.value, entry.low, entry.high))
            else:
                yield from (entry, None, None) if self._has_scores(column) else (entry,)


def escaped(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\`*_<>\[\]|&]", r"\\\g<0>", " ".join(text.split()))
