"""Results as rows: in CSV in which text stays text, and as pandas DataFrames."""

import csv
import io
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from markupsafe import escape

from pictale.io.cells import Numbers
from pictale.records import Corpus, Recording

if TYPE_CHECKING:
    from pandas import DataFrame

Cell = str | float | None
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MANIFEST_COLUMNS = (
    "participant",
    "visit",
    "label",
    "picture",
    "language",
    "sex",
    "age",
    "education",
    "mmse",
)


@dataclass(frozen=True, repr=False)
class Tabular(ABC):
    """A result that is a table."""

    manifest: Mapping[str, Mapping[str, Cell]] = field(
        default_factory=dict, kw_only=True, compare=False
    )
    """By recording, the manifest's cells."""

    header: ClassVar[Sequence[str]] = ("recording",)
    """Its columns, where it may have no row to show them."""

    @abstractmethod
    def table_rows(self) -> Iterable[Mapping[str, Cell]]:
        """Each has the same columns."""

    @property
    @abstractmethod
    def gist(self) -> str:
        """What it is, in a line."""

    def to_frame(self, with_manifest: bool = True) -> "DataFrame":
        """A pandas DataFrame, with the manifest's columns beside each recording or participant."""
        import pandas as pd

        rows = self.joined_rows() if with_manifest else self.table_rows()
        filled = [{k: math.nan if x is None else x for k, x in row.items()} for row in rows]
        return pd.DataFrame(filled or dict.fromkeys(self.header, ()))

    def joined_rows(self) -> Iterator[Mapping[str, Cell]]:
        for row, cells in zip(self.table_rows(), self._joined(), strict=True):
            # A study's own column may bear the name of a result's.
            own = {
                f"{k}_manifest" if k in row and k not in MANIFEST_COLUMNS else k: x
                for k, x in cells.items()
            }
            first = next(iter(row))
            yield {first: row[first], **own, **row}

    def _joined(self) -> Iterator[Mapping[str, Cell]]:
        """The manifest's cells for each row."""
        return (self.manifest.get(str(row.get("recording")), {}) for row in self.table_rows())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.gist}. See .to_frame()>"

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(max_rows=6, max_cols=12, show_dimensions=True)
        return f"<p><b>{type(self).__name__}:</b> {escape(self.gist)}.</p>{table}"


@dataclass(frozen=True, repr=False)
class Rows(Tabular):
    """Another view of a result."""

    rows: Sequence[Mapping[str, Cell]]
    title: str

    @property
    def gist(self) -> str:
        return self.title

    def table_rows(self) -> Iterable[Mapping[str, Cell]]:
        return self.rows


def manifest_cells(corpus: Corpus, found: Iterable[Recording] = ()) -> dict[str, dict[str, Cell]]:
    """By recording, the columns that anyone has. What was `found` adds the detected languages."""
    recordings = list({each.name: each for each in (*corpus.recordings, *found)}.values())
    columns: dict[str, Sequence[Cell]] = {
        x: [getattr(each, x) for each in recordings] for x in MANIFEST_COLUMNS
    }
    for name in dict.fromkeys(name for each in recordings for name in each.details):
        columns[corpus.headers.get(name, name)] = _typed([x.details.get(name) for x in recordings])
    filled = {name: cells for name, cells in columns.items() if set(cells) != {None}}
    return {each.name: {x: filled[x][row] for x in filled} for row, each in enumerate(recordings)}


def rows_to_csv(rows: Iterable[Mapping[str, Cell]]) -> str:
    """Of one row or more, each with the same columns."""
    first, *others = rows
    return to_csv(first, (row.values() for row in (first, *others)))


def to_csv(header: Iterable[str], rows: Iterable[Iterable[Cell]], delimiter: str = ",") -> str:
    """What is missing is an empty cell. Text that a spreadsheet would run gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_safe, row) for row in (header, *rows))
    return text.getvalue()


def _safe(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
    return None if cell is None or math.isnan(cell) else cell


def _typed(cells: Sequence[str | None]) -> Sequence[Cell]:
    """As numbers if all are. A code such as 007 stays text."""
    style = Numbers.of(filter(None, cells))
    with suppress(ValueError):
        if not any(re.match(r"0\d|\d{16}", cell) for cell in cells if cell):
            return [style.read(cell) if cell else None for cell in cells]
    return cells
