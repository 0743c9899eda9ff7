"""Turns rows with a manifest's columns into recordings. Every layout's reader ends here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pictale.corpora.files import Locator, unique_names
from pictale.corpora.segments import interviewer_spans
from pictale.corpora.visits import is_visit, visit_order
from pictale.errors import InputError
from pictale.io import cells
from pictale.io.sheets import Row
from pictale.languages import language_code
from pictale.records import Clip, Corpus, Exclusion, Problem, Recording, grouped

TASK = "\ttask"
"""The key of `Recording.task`. No column's name can be this."""
_FILES = ("path", "transcript", "speakers", "examiner_sample", "image")
_RANGES = {"age": 120, "education": 40, "mmse": 30}
_NUMBERS = ("start", "end", *_RANGES)
_FIELDS = (*_FILES, *_NUMBERS, "recording", "participant", "label", "visit", "picture")
_FIELDS += ("language", "sex", "transcript_speaker")
COLUMNS = (*_FIELDS, "site", "device", "examiner")
_SOURCES = {"path", "transcript", "recording"}


def build_corpus(source: Path, layout: str, rows: Sequence[Row]) -> Corpus:
    """The recordings of some rows, and all that is wrong with them."""
    rows = _in_one_spelling(rows)
    reader = _RowReader(source if source.is_dir() else source.parent, rows)
    recordings = _named([reader.read(row) for row in rows if row.cells.keys() & _SOURCES])
    fileless = [row for row in rows if not row.cells.keys() & _SOURCES]
    excluded = tuple(Exclusion(row.origin, "it has no path and no transcript") for row in fileless)
    unrecorded = tuple(
        replace(x, visit=row.cells.get("visit"))
        for row, x in zip(fileless, map(_RowReader(source, fileless).read, fileless), strict=True)
    )
    problems = reader.problems
    try:
        recordings = _with_visits_in_order(recordings)
    except ValueError as error:
        problems.append(Problem(source.name, str(error)))
    faulty = {row.origin for row in rows if "visit" in row.cells}  # Their cell is named already.
    unplaced = [each for each in _unplaced(recordings) if each.where not in faulty]
    problems += [*_duplicates(recordings), *unplaced, *_two_labels(recordings)]
    return Corpus(
        source, layout, tuple(recordings), excluded, tuple(problems), unrecorded=unrecorded
    )


class _RowReader:
    """Reads rows one by one, and goes on past a bad cell so that all are found in one go."""

    def __init__(self, folder: Path, rows: Sequence[Row]) -> None:
        self.problems: list[Problem] = []
        self._files = Locator(folder)
        numbers = (row.cells[key] for row in rows for key in _NUMBERS if key in row.cells)
        self._numbers = cells.Numbers.of(numbers)

    def read(self, row: Row) -> Recording:
        recording = Recording(
            name=row.cells.get("recording", ""),
            audio=self._clip(row),
            transcript_file=self._cell(row, "transcript", self._files.find),
            task=row.cells.get(TASK),
            transcript_speaker=row.cells.get("transcript_speaker"),
            speakers=self._cell(row, "speakers", self._files.find),
            examiner_sample=self._cell(row, "examiner_sample", self._files.find),
            image=self._cell(row, "image", self._files.find),
            participant=row.cells.get("participant"),
            visit=self._cell(row, "visit", _visit),
            label=self._cell(row, "label", cells.label),
            picture=row.cells.get("picture"),
            language=self._cell(row, "language", _language),
            sex=self._cell(row, "sex", cells.sex),
            age=self._measure(row, "age"),
            education=self._measure(row, "education"),
            mmse=self._measure(row, "mmse"),
            details={key: cell for key, cell in row.cells.items() if key not in (*_FIELDS, TASK)},
            origin=row.origin,
            row=row.number,
        )
        return self._with_segments(recording)

    def _with_segments(self, recording: Recording) -> Recording:
        """Speaker times in a table, and not in RTTM, are read here."""
        table = recording.speakers
        if not (recording.audio and table and table.suffix.lower() == ".csv"):
            return recording
        try:
            recording = replace(recording, interviewer=interviewer_spans(table))
        except InputError as error:
            message = f"{error}, so the speakers are told apart by their voices"
            gist = "a table of speaker times cannot be read"
            self.problems.append(Problem(recording.origin, message, False, gist))
        return replace(recording, speakers=None)

    def _clip(self, row: Row) -> Clip | None:
        path = self._cell(row, "path", self._files.find)
        start = self._cell(row, "start", self._numbers.seconds) or 0.0
        end = self._cell(row, "end", self._numbers.seconds)
        if end is not None and end <= start:
            message = f"the cut ends at {end:g} s, which is not after its start at {start:g} s"
            self.problems.append(Problem(row.origin, message))
            return Clip(path) if path else None
        if path is None and (start or end):
            self.problems.append(Problem(row.origin, "it has a start or an end, but no path"))
        return Clip(path, start, end) if path else None

    def _measure(self, row: Row, column: str) -> float | None:
        def in_range(cell: str) -> float:
            value = self._numbers.read(cell.removesuffix("/30") if column == "mmse" else cell)
            if not 0 <= value <= _RANGES[column]:
                raise ValueError(f"is impossible: give 0 to {_RANGES[column]}, or leave it empty")
            return value

        return self._cell(row, column, in_range)

    def _cell[T](self, row: Row, column: str, read: Callable[[str], T]) -> T | None:
        if column not in row.cells:
            return None
        try:
            return read(row.cells[column])
        except ValueError as error:
            self.problems.append(Problem(row.origin, f"{column} '{row.cells[column]}' {error}"))
            return None


def _visit(cell: str) -> str:
    if not is_visit(cell):
        raise ValueError("is neither a number nor a date")
    return cell


def _language(cell: str) -> str:
    try:
        return language_code(cell)
    except InputError:
        raise ValueError("is not one that Whisper knows: give a code or name such as en") from None


def _in_one_spelling(rows: Sequence[Row]) -> list[Row]:
    values = defaultdict(list)
    for row in rows:
        for column, cell in row.cells.items():
            if column not in (*_FILES, "recording", TASK):
                values[column].append(cell)
    spellings = {column: cells.one_spelling(each) for column, each in values.items()}
    return [
        replace(
            row, cells={k: spellings[k][v] if k in spellings else v for k, v in row.cells.items()}
        )
        for row in rows
    ]


def _named(recordings: Sequence[Recording]) -> list[Recording]:
    """Recordings without a name take their file's, and their cut's if they share the file."""
    files = [None if r.name else r.audio.path if r.audio else r.transcript_file for r in recordings]
    uses = Counter(filter(None, files))
    names = unique_names(uses)
    named = []
    for recording, file in zip(recordings, files, strict=True):
        name, clip = names[file] if file else recording.name, recording.audio
        if file and uses[file] > 1 and clip and (clip.start or clip.end):
            name += f"_{clip.start:g}-{'end' if clip.end is None else f'{clip.end:g}'}"
        named.append(replace(recording, name=name))
    return named


def _with_visits_in_order(recordings: list[Recording]) -> list[Recording]:
    people = grouped(recordings, lambda recording: recording.person).values()
    order = visit_order([{each.visit for each in own if each.visit} for own in people])
    spellings: dict[tuple[str, float], str] = {}  # 1 and 01 are one visit.
    return [
        replace(
            each,
            visit=spellings.setdefault((each.person, order[each.visit]), each.visit),
            visit_order=order[each.visit],
        )
        if each.visit
        else each
        for each in recordings
    ]


def _duplicates(recordings: Sequence[Recording]) -> Iterator[Problem]:
    for name, (first, *others) in grouped(recordings, lambda recording: recording.name).items():
        for other in others:
            yield Problem(
                other.origin,
                f"duplicate recording name '{name}', also in {first.origin}: remove one of the "
                "rows, or give each its own name in a recording column",
            )


def _unplaced(recordings: Sequence[Recording]) -> Iterator[Problem]:
    with_visits = {recording.person for recording in recordings if recording.visit}
    for recording in recordings:
        if recording.label and not recording.visit and recording.person in with_visits:
            message = f"it has no visit, though other rows of {recording.person} do: fill it in"
            yield Problem(recording.origin, message)


def _two_labels(recordings: Sequence[Recording]) -> Iterator[Problem]:
    labelled = (each for each in recordings if each.label and each.participant)
    for first, *others in grouped(labelled, lambda each: (each.person, each.visit)).values():
        when = f"at visit {first.visit}" if first.visit else "in one visit"
        advice = "correct one" if first.visit else "correct one, or add a visit column"
        for other in others:
            if other.label != first.label:
                yield Problem(
                    other.origin,
                    f"conflicting labels for participant {first.person} {when}: {other.label} "
                    f"here, and {first.label} in {first.origin}; {advice}",
                )
