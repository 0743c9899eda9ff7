"""DementiaBank's Pitt and Delaware corpora: CHAT files whose headers say who speaks."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pictale import audio
from pictale.corpora.files import files_under
from pictale.corpora.layouts.parts import Entries, entry
from pictale.corpora.rows import TASK
from pictale.errors import RecordingError
from pictale.io.sheets import Row
from pictale.io.transcripts import read_session
from pictale.io.transcripts.chat import Session
from pictale.records import Exclusion

_NAME = re.compile(r"([^\W_]+)-(\d+)")
_PITTS_OTHER_TASKS = {"fluency", "recall", "sentence"}


def read_pitt(folder: Path) -> Entries:
    def described(row: Row, session: Session) -> Iterator[Row]:
        yield Row(row.origin, {**row.cells, "picture": "cookie"})

    return _read(folder, [("control", "cookie"), ("dementia", "cookie")], described)


def read_delaware(folder: Path) -> Entries:
    return _read(folder, [("control",), ("mci",)], _tasks)


def _tasks(row: Row, session: Session) -> Iterator[Row]:
    if not session.tasks:
        yield row
    for task, span in session.tasks.items():
        name = f"{Path(row.cells['transcript']).stem}_{'_'.join(task.split())}"
        cells = {**row.cells, "recording": name, "picture": task, TASK: task}
        if "path" in cells and span and span.duration:
            cells |= {"start": f"{span.start:.4f}", "end": f"{span.end:.4f}"}
        elif len(session.tasks) > 1:
            cells.pop("path", None)  # Without times, no one knows which audio is this task's.
        yield Row(row.origin, cells)


def _read(
    folder: Path,
    places: Sequence[tuple[str, ...]],
    recordings_of: Callable[[Row, Session], Iterator[Row]],
) -> Entries:
    """The recordings of each CHAT file whose folders end in one of the `places`."""
    files = [p for p in files_under(folder, {*audio.ENDINGS, ".cha"}) if _NAME.fullmatch(p.stem)]
    sounds: dict[str, list[Path]] = {}
    for path in files:
        if path.suffix.lower() != ".cha" and path.parent.name.lower() not in _PITTS_OTHER_TASKS:
            sounds.setdefault(path.stem, []).append(path)
    for path in files:
        if path.suffix.lower() == ".cha" and _folders(path)[-len(places[0]) :] in places:
            try:
                session = read_session(path)
            except RecordingError as error:
                yield Exclusion(path.stem, str(error))
            else:
                yield from recordings_of(_visit(path, session, sounds.get(path.stem, [])), session)


def _visit(path: Path, session: Session, namesakes: Sequence[Path]) -> Row:
    def nearness(sound: Path) -> tuple[bool, int, bool]:
        shared = len(set(_folders(sound)) & set(_folders(path)))
        return sound.parent == path.parent, shared, sound.suffix.lower() == ".wav"

    person, _, visit = path.stem.partition("-")
    return entry(
        path,
        path=max(namesakes, key=nearness, default=None),
        transcript=path,
        participant=person,
        visit=visit,
        label=session.group,
        language=session.language,
        sex=session.sex,
        age=session.age,
        mmse=session.mmse,
    )


def _folders(path: Path) -> tuple[str, ...]:
    return tuple(part.lower() for part in path.parent.parts)
