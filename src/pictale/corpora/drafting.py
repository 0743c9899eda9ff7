"""Drafts a manifest for a bare folder, from its files' names and a clinic's export."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pictale.corpora.files import absolute
from pictale.corpora.headers import under_usual_names
from pictale.corpora.inputs import from_files, loose_files
from pictale.corpora.rows import COLUMNS
from pictale.corpora.visits import visit_order
from pictale.errors import InputError
from pictale.io.cells import fold, fold_value
from pictale.io.results import to_csv
from pictale.io.sheets import Row, Source, read_sheet
from pictale.records import Problem, Recording

_FILES = ("path", "transcript", "speakers")
_ORDER = tuple(dict.fromkeys([*_FILES, "participant", "visit", "picture", "label", *COLUMNS]))
_FACTS = [column for column in _ORDER if column not in _FILES]

Key = tuple[str, ...]


@dataclass(frozen=True)
class ManifestDraft:
    """A manifest's text, and what matched nothing on either side."""

    text: str
    problems: tuple[Problem, ...]


def draft_manifest(
    folder: Path, manifest: Path, pattern: str, export: Source | None, columns: Mapping[str, str]
) -> ManifestDraft:
    """A row for each recording in `folder`, with paths that hold from where `manifest` will lie.

    `columns` gives the export's name for a manifest column, where the two differ.
    """
    expression = _expression(pattern)
    if not folder.is_dir():
        raise InputError("is not a folder, and --pattern is for a folder of recordings", folder)
    folder = absolute(folder)
    files, problems = loose_files(folder)
    rows = []
    for recording in from_files(files):
        paths = _paths(recording)
        name = next(iter(paths.values())).relative_to(folder).as_posix()
        match = expression.search(name)
        if not match:
            problems.append(Problem(name, f"its name does not fit {pattern}", stops=False))
        cells = {key: _relative(path, manifest) for key, path in paths.items()}
        rows.append(Row(name, cells | (match.groupdict() if match else {})))
    if not any("participant" in row.cells for row in rows):
        raise InputError(f"no file in {folder} fits {pattern}: the first is {rows[0].origin}")
    if export:
        rows, unmatched = _joined(rows, _exported(export, columns))
        problems += unmatched
    return ManifestDraft(_as_csv(rows), tuple(problems))


def _expression(pattern: str) -> re.Pattern[str]:
    """`{column}` takes part of a file's name or folder, and `*` skips a part."""
    names = re.findall(r"\{(\w*)\}", pattern)
    if unknown := [name for name in names if name not in _FACTS]:
        raise InputError(f"--pattern has {{{unknown[0]}}}, but may have {', '.join(_FACTS)}")
    if "participant" not in names:
        raise InputError("--pattern needs {participant}, as in '{participant}_v{visit}_{picture}'")
    parts = []
    for part in re.split(r"(\{\w+\}|\*)", pattern.replace("\\", "/")):
        if part == "*":
            parts.append("[^/]*?")
        elif part[1:-1] in names and part[0] == "{":
            group = f"(?P<{part[1:-1]}>[^/]+?)"
            parts.append(f"(?P={part[1:-1]})" if group in parts else group)
        else:
            parts.append(re.escape(part))
    ending = "" if re.search(r"\.\w+$", pattern) else r"\.[^./]+"
    return re.compile(f"(?:^|/){''.join(parts)}{ending}$", re.IGNORECASE)


def _paths(recording: Recording) -> dict[str, Path]:
    sound = recording.audio.path if recording.audio else None
    paths = (sound, recording.transcript_file, recording.speakers)
    return {key: path for key, path in zip(_FILES, paths, strict=True) if path}


def _relative(path: Path, manifest: Path) -> str:
    real = path.parent.resolve() / path.name
    return Path(os.path.relpath(real, manifest.parent.resolve())).as_posix()


def _exported(source: Source, columns: Mapping[str, str]) -> list[Row]:
    """The export's rows under the manifest's names. Its other columns may identify patients."""
    if unknown := [name for name in columns if name in _FILES]:
        raise InputError(f"--column cannot take the {unknown[0]} from the export")
    theirs = {ours: fold(name) for ours, name in columns.items()}
    sheet = read_sheet(source, {*theirs.values(), *_FACTS})
    sheet = under_usual_names(sheet, taken={*_FILES, *theirs, *theirs.values()})
    same = {name: name for name in _FACTS if name in sheet.columns and name not in theirs.values()}
    theirs = {"participant": "participant", **same, **theirs}
    for ours, name in theirs.items():
        if name not in sheet.columns:
            raise InputError(
                f"has no column named '{columns.get(ours, name)}': say which of "
                f"{', '.join(sheet.columns.values())} it is, with --column {ours}=NAME",
                sheet.path,
            )
    return [
        Row(
            row.origin,
            {ours: row.cells[name] for ours, name in theirs.items() if name in row.cells},
        )
        for row in sheet.rows
    ]


def _joined(files: Sequence[Row], export: Sequence[Row]) -> tuple[list[Row], list[Problem]]:
    """Each file with its row of the export, and what matched nothing on either side."""
    columns = ["participant"]
    columns += [each for each in ("visit", "picture") if _has(files, each) and _has(export, each)]
    exported = list(zip(_keys(export, columns), export, strict=True))
    known: dict[Key, Row] = {}
    for key, row in exported:
        if key[0] and known.setdefault(key, row).cells != row.cells:
            raise InputError(
                f"{row.origin} and {known[key].origin} are both about {_who(row, columns)}: remove "
                "one, or if they are visits, give {visit} in --pattern and --column visit=NAME"
            )
    found = list(zip(_keys(files, columns), files, strict=True))
    matched = {key for key, _ in found if key in known}
    unmatched = [
        Problem(row.origin, f"{message} {_who(row, columns)}", stops=False)
        for message, side in (("the export has no row for", found), ("no file is of", exported))
        for key, row in side
        if key not in matched and (key[0] or side is exported)
    ]
    joined = [
        Row(row.origin, {**known[key].cells, **row.cells}) if key in matched else row
        for key, row in found
    ]
    return joined, unmatched


def _has(rows: Sequence[Row], column: str) -> bool:
    return any(column in row.cells for row in rows)


def _keys(rows: Sequence[Row], columns: Sequence[str]) -> list[Key]:
    """What a row is about. The visits `1`, `01` and `V1` are one, as are spellings of a date."""
    try:
        visits = visit_order([[row.cells["visit"]] for row in rows if "visit" in row.cells])
    except ValueError:
        visits = {}

    def part(column: str, cell: str) -> str:
        return str(visits[cell]) if column == "visit" and cell in visits else fold_value(cell)

    return [tuple(part(column, row.cells.get(column, "")) for column in columns) for row in rows]


def _who(row: Row, columns: Sequence[str]) -> str:
    return ", ".join(f"{column} {row.cells.get(column, '(none)')}" for column in columns)


def _as_csv(rows: Sequence[Row]) -> str:
    names = dict.fromkeys([*_ORDER, *(name for row in rows for name in row.cells)])
    header = [name for name in names if name == "label" or _has(rows, name)]
    return to_csv(header, (map(row.cells.get, header) for row in rows))
