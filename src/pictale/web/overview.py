"""The study at a glance, and the details that staff fill in later."""

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic_core import from_json

from pictale.corpora.files import unfinished_mark
from pictale.errors import InputError
from pictale.io.cells import fold_value
from pictale.io.transcripts import MAX_BYTES
from pictale.languages import language_name
from pictale.records import CORRECTED, Recording, grouped
from pictale.web.folder import ConflictError, StudyFolder, key_of

Detail = Literal["participant", "visit", "label", "sex", "age", "education", "mmse"]
State = Literal["none", "automatic", "supplied", "corrected"]
DETAILS: tuple[Detail, ...] = get_args(Detail)


@dataclass(frozen=True)
class Entry:
    key: str
    picture: str | None
    state: State
    """Of its transcript."""
    unfinished: bool


@dataclass(frozen=True)
class Visit:
    person: str
    language: str | None
    """Its name in English."""
    details: Mapping[Detail, str]
    recordings: tuple[Entry, ...]


@dataclass(frozen=True)
class Change:
    was: str
    now: str


def visits(folder: StudyFolder) -> list[Visit]:
    """From the manifest and the files' names alone, so that it is quick."""
    return [
        Visit(
            own[0].person,
            own[0].language and language_name(own[0].language),
            _details(own),
            tuple(_entry(folder, each) for each in own),
        )
        for own in grouped(folder.corpus().recordings, lambda x: (x.person, x.visit)).values()
    ]


def state_of(folder: StudyFolder, recording: Recording) -> State:
    if recording.transcript_file:
        return "corrected" if recording.transcript_file.name.endswith(CORRECTED) else "supplied"
    return "automatic" if folder.transcript(recording) else "none"


def flag_counts(folder: StudyFolder) -> dict[str, int]:
    """How many passages want listening to, by the recording's key."""
    counts = {}
    for recording in folder.corpus().recordings:
        path = folder.transcript(recording)
        # A broken transcript is for `check` to name.
        with suppress(OSError, ValueError, LookupError, TypeError):
            if path and path.suffix == ".json" and path.stat().st_size <= MAX_BYTES:
                counts[key_of(recording)] = len(from_json(path.read_bytes())["flags"])
    return counts


def next_uncorrected(folder: StudyFolder, key: str) -> str | None:
    """The key of the recording to correct after this one, going round the manifest."""
    recordings = folder.corpus().recordings
    place = recordings.index(folder.recording(key))
    others = (each for each in recordings[place + 1 :] + recordings[:place] if each.audio)
    return next((key_of(x) for x in others if state_of(folder, x) != "corrected"), None)


def visit_of(recordings: Iterable[Recording], person: str, visit: str | None) -> list[Recording]:
    """The recordings of one visit, in whatever spelling it was typed."""
    asked = fold_value(person), fold_value(visit or "")
    return [
        each
        for each in recordings
        if (fold_value(each.person), fold_value(each.visit or "")) == asked
    ]


def change_details(folder: StudyFolder, key: str, changes: Mapping[Detail, Change]) -> None:
    """Fill in every row of the visit that a recording belongs to."""
    with folder.editing() as draft:
        one = folder.recording(key)
        own = visit_of(draft.corpus.recordings, one.person, one.visit)
        details = _details(own)
        for name, change in changes.items():
            if details[name] != change.was:
                raise ConflictError(
                    "Nothing was saved, since this visit was changed elsewhere in the meantime. "
                    "Close this form and open it again"
                )
        for each in own:
            draft.change(each.row, {name: x.now.strip() for name, x in changes.items()})
        if one.participant:  # Files that are no one's yet are put into visits in just this way.
            _require_one_visit({each.row for each in own}, draft.checked().recordings)


def _require_one_visit(rows: Container[int], after: Sequence[Recording]) -> None:
    """The rows must stay a visit of their own, or they could not be told from others again."""
    if any(each.row in rows and not each.participant for each in after):
        raise InputError("Nothing was saved, since that participant would be read as an empty cell")
    for first, *others in grouped(after, lambda each: (each.person, each.visit)).values():
        if any((each.row in rows) != (first.row in rows) for each in others):
            which = f"a visit {first.visit}" if first.visit else "a visit"
            raise InputError(
                f"Nothing was saved, since {first.person} already has {which}, and the two would "
                "become one. Give another participant or another visit, or change that one first"
            )


def _entry(folder: StudyFolder, recording: Recording) -> Entry:
    unfinished = recording.audio is not None and unfinished_mark(recording.audio.path).exists()
    return Entry(key_of(recording), recording.picture, state_of(folder, recording), unfinished)


def _details(recordings: Sequence[Recording]) -> dict[Detail, str]:
    def first(name: Detail) -> str:
        values = (getattr(each, name) for each in recordings)
        value = next((each for each in values if each is not None), "")
        return value if isinstance(value, str) else f"{value:g}"

    return {name: first(name) for name in DETAILS}
