"""The study at a glance."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic_core import from_json

from pictale.corpora.files import unfinished_mark
from pictale.io.transcripts import MAX_BYTES
from pictale.languages import language_name
from pictale.records import CORRECTED, Corpus, Recording, grouped
from pictale.web.details import Detail, details_of
from pictale.web.folder import StudyFolder, key_of

State = Literal["none", "automatic", "supplied", "corrected"]


@dataclass(frozen=True)
class Entry:
    key: str
    picture: str | None
    state: State
    """Of its transcript."""
    unfinished: bool
    has_audio: bool


@dataclass(frozen=True)
class Visit:
    person: str
    language: str
    """Its name in English."""
    details: Mapping[Detail, str]
    recordings: tuple[Entry, ...]


def visits(folder: StudyFolder, corpus: Corpus) -> list[Visit]:
    """From the manifest and the files' names alone, so that it is quick."""
    return [
        Visit(
            own[0].person,
            ", ".join(dict.fromkeys(language_name(x.language) for x in own if x.language)),
            details_of(own),
            tuple(_entry(folder, each) for each in own),
        )
        for own in grouped(corpus.recordings, lambda x: (x.person, x.visit)).values()
    ]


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


def _entry(folder: StudyFolder, recording: Recording) -> Entry:
    clip = recording.audio
    unfinished = clip is not None and unfinished_mark(clip.path).exists()
    return Entry(
        key_of(recording), recording.picture, _state(folder, recording), unfinished, bool(clip)
    )


def _state(folder: StudyFolder, recording: Recording) -> State:
    if recording.transcript_file:
        return "corrected" if recording.transcript_file.name.endswith(CORRECTED) else "supplied"
    return "automatic" if folder.transcript(recording) else "none"
