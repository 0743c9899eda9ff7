"""A table that is written once, and shown as HTML, Markdown or CSV."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pictale.evaluation.intervals import Score
from pictale.io.results import Cell, to_csv
from pictale.report.wording import UNKNOWN, scored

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
        header, *rows = self._texts(escaped)
        return "\n".join(
            f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *rows)
        )

    def latex(self, is_synthetic: bool) -> str:
        """A `tabular` for the booktabs package."""
        header, *rows = (
            " & ".join(line).replace("−", "$-$") + r" \\" for line in self._texts(_for_latex)
        )
        width = len(self.header)
        warning = [rf"\multicolumn{{{width}}}{{l}}{{Synthetic data.}} \\"] * is_synthetic
        opening = rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}"
        lines = (opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", *warning)
        return "\n".join([*lines, r"\end{tabular}", ""])

    def _texts(self, escape: Callable[[str], str]) -> list[list[str]]:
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


def _for_latex(text: str) -> str:
    """Text that LaTeX shows as it is, except that the paper's symbols get subscripts."""
    named = {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        UNKNOWN: "--",
    }
    text = re.sub(r"[\\~^–&%$#_{}]", lambda match: named.get(match[0], f"\\{match[0]}"), text)
    return re.sub(r"^z\\_([SATM])\b", r"$z_\1$", text)
