"""What must change in a folder of results for it to name a participant no longer."""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pictale.io.cells import fold_value
from pictale.io.files import file_name
from pictale.io.outputs import Output
from pictale.records import Recording


def erasures(
    folder: Path, command: str, written: Sequence[str], person: str, recordings: Collection[str]
) -> dict[str, bytes | None]:
    """By file name, its new content, or None if it must go."""
    stems = {file_name(name) for name in recordings}
    pages = re.compile(rf"participants/{re.escape(file_name(person))}(\.html|/[^/]*)")
    word = re.compile(
        rf"(?<![\w-])({'|'.join(map(re.escape, sorted([person, *recordings])))})(?![\w-])"
    )
    theirs = {
        "participant": {person},
        "recording": recordings,
        "tkdname": {f"{x}.wav" for x in recordings},
    }
    changes: dict[str, bytes | None] = {}
    for name in written:
        path = folder / name
        if pages.fullmatch(name) or (command == "transcribe" and name.rpartition(".")[0] in stems):
            changes[name] = None
        elif command != "transcribe" and path.suffix in (".csv", ".txt") and path.is_file():
            rest = _without(path, theirs, word)
            changes |= {} if rest is None else {name: rest}
    # Their other files name no one, unless it is as someone who was excluded.
    if command == "predict" and changes:
        changes["report.html"] = None
    if "metrics.json" in written and "tables/excluded.csv" in changes:
        changes["metrics.json"] = None
    return changes


def rows_of(folder: Path, person: str) -> list[Recording]:
    """What the tables of some results call a person and their recordings."""
    found = []
    for name in (x for own in Output.written(folder).values() for x in own if x.endswith(".csv")):
        with (
            suppress(OSError),
            (folder / name).open(encoding="utf-8-sig", errors="replace", newline="") as file,
        ):
            for row in csv.DictReader(file):
                who, recording = (
                    (row.get(x) or "").removeprefix("'") for x in ("participant", "recording")
                )
                if who and fold_value(who) == fold_value(person):
                    found.append(Recording(recording, participant=who))
    return found


def _without(
    path: Path, theirs: Mapping[str, Collection[str]], word: re.Pattern[str]
) -> bytes | None:
    """A table without their rows, or None if it has none. A warning names them in its text."""
    text = path.read_bytes().decode("utf-8", "surrogateescape")
    separator = ";" if path.suffix == ".txt" else ","
    header, *rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)) or [[]]
    columns = [x.lower().lstrip("\ufeff") for x in header]

    def is_theirs(row: Sequence[str]) -> bool:
        cells = dict(zip(columns, (cell.removeprefix("'") for cell in row), strict=False))
        is_named = any(cells.get(column) in names for column, names in theirs.items())
        return is_named or bool(word.search(cells.get("warning", "")))

    if len(kept := [row for row in rows if not is_theirs(row)]) == len(rows):
        return None
    rest = io.StringIO()
    csv.writer(rest, delimiter=separator).writerows([header, *kept])
    return rest.getvalue().encode("utf-8", "surrogateescape")
