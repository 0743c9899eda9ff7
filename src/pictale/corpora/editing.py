"""Edits a manifest as its owner saved it: same separator, same title rows, same other cells."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from pictale.corpora.headers import KNOWN, under_usual_names
from pictale.corpora.reading import corpus_of
from pictale.errors import InputError
from pictale.io.cells import fold
from pictale.io.files import as_text, read_bytes, replacing
from pictale.io.results import to_csv
from pictale.io.sheets import MAX_BYTES, Sheet, csv_layout, parse_csv
from pictale.records import Corpus, Problem

Cells = Mapping[str, str]
"""By the column's name in lower case. An empty text clears a cell."""


@dataclass
class _Line:
    """A row of the file. It keeps its text, to the letter, until one of its cells changes."""

    text: str
    cells: list[str]


def why_read_only(path: Path) -> str | None:
    if path.suffix.lower() != ".xlsx":
        return None
    return (
        f"{path.name} is an Excel workbook, which this page reads but cannot change without harm. "
        'To record, correct or fill in details, save it as manifest.csv ("CSV UTF-8") beside it'
    )


class Draft:
    """A manifest with changes that are not saved yet."""

    def __init__(self, path: Path) -> None:
        if reason := why_read_only(path):
            raise InputError(reason)
        content = read_bytes(path, MAX_BYTES, InputError)
        sheet = _parsed(content, path)
        self.corpus = corpus_of(sheet)
        """As it was before the changes."""
        self._encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        self._newline = "\r\n" if b"\r\n" in content else "\n"
        self._separator, top = csv_layout(as_text(content, path, InputError), path, KNOWN)
        self._names = {fold(header): name for name, header in sheet.columns.items()}
        self._lines = list(_lines(content.decode(self._encoding), self._separator))
        self._table = self._lines[top:]
        self._rows = {row.number: row.cells for row in sheet.rows}
        self._end = max(self._rows, default=top + 1)

    def cells(self, row: int) -> Cells:
        """The filled cells of the row that a recording came from."""
        return self._rows[row]

    def change(self, row: int, cells: Cells) -> None:
        self._fill(self._lines[row - 1], cells)

    def add(self, cells: Cells) -> None:
        """A row after the last, and so above a row of totals."""
        line = _Line("", [""] * len(self._table[0].cells))
        self._lines.insert(self._end, line)
        self._table.append(line)
        self._end += 1
        self._fill(line, cells)

    def remove(self, rows: Container[int]) -> None:
        """The numbers of the other rows no longer hold after this."""
        self._lines = [line for row, line in enumerate(self._lines, start=1) if row not in rows]

    def checked(self) -> Corpus:
        """The study after the changes. A change that would stop pictale from reading it raises."""
        after = corpus_of(_parsed(self.content(), self.corpus.source))
        if new := _obstacles(after) - _obstacles(self.corpus):
            raise InputError(f"Nothing was saved: {next(iter(new)).message}")
        return after

    def content(self) -> bytes:
        texts = (line.text for line in self._lines)
        text = "".join(x if x.endswith(("\n", "\r")) else x + self._newline for x in texts)
        return text.encode(self._encoding)

    def _fill(self, line: _Line, cells: Cells) -> None:
        for column, value in cells.items():
            if value and column not in self._columns():
                self._add_column(column)
            if column in self._columns():
                # Through the writer of all our tables, so that a spreadsheet runs none of it.
                (safe,) = next(csv.reader([to_csv([value], [])]))
                self._set(line, self._columns().index(column), safe)

    def _columns(self) -> list[str]:
        return self._as_names(self._table[0])

    def _as_names(self, line: _Line) -> list[str]:
        return [self._names.get(key, key) for key in map(fold, line.cells)]

    def _add_column(self, column: str) -> None:
        columns = self._columns()
        for line in self._table:
            if any(line.cells):
                is_header = self._as_names(line) == columns
                self._set(line, len(columns), column if is_header else "")

    def _set(self, line: _Line, index: int, value: str) -> None:
        line.cells += [""] * (index + 1 - len(line.cells))
        line.cells[index] = value
        text = io.StringIO()
        csv.writer(text, delimiter=self._separator).writerow(line.cells)
        line.text = text.getvalue().removesuffix("\r\n") + self._newline


def study_lock(folder: Path) -> FileLock:
    return FileLock(folder / ".pictale.lock")


@contextmanager
def editing(manifest: Path) -> Iterator[Draft]:
    """The manifest as it is now, which no one else changes until the block has ended."""
    with study_lock(manifest.parent):
        draft = Draft(manifest)
        yield draft
        if (content := draft.content()) != manifest.read_bytes():
            with replacing(manifest.resolve()) as part:
                part.write_bytes(content)


def _parsed(content: bytes, path: Path) -> Sheet:
    return under_usual_names(parse_csv(as_text(content, path, InputError), path, KNOWN))


def _lines(text: str, separator: str) -> Iterator[_Line]:
    physical = io.StringIO(text, newline="").readlines()
    reader = csv.reader(physical, delimiter=separator, skipinitialspace=True)
    first = 0
    for cells in reader:
        yield _Line("".join(physical[first : reader.line_num]), cells)
        first = reader.line_num


def _obstacles(corpus: Corpus) -> Counter[Problem]:
    return Counter(problem for problem in corpus.problems if problem.stops)
