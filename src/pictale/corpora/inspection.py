"""Looks through a corpus's files, from their headers, for what would spoil a study."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pictale import audio
from pictale.audio.decoding import check_cut
from pictale.corpora.confounds import equipment_by_label
from pictale.corpora.duplicates import copies
from pictale.corpora.files import unfinished_mark
from pictale.errors import RecordingError
from pictale.io.transcripts import read_transcript
from pictale.records import Corpus, Problem, Recording, grouped


@dataclass(frozen=True)
class Inspection:
    warnings: tuple[Problem, ...]
    faults: tuple[tuple[Recording, str], ...]
    """Why a recording cannot be used: one for each of its files that cannot be read."""
    seconds: Mapping[str, float]
    """The length of each recording whose audio can be read."""
    left_out: tuple[Problem, ...]
    """What the readers of transcripts did not take for the participant's speech."""

    def usable(self, recordings: Iterable[Recording]) -> list[Recording]:
        faulty = {recording.name for recording, _ in self.faults}
        return [each for each in recordings if each.name not in faulty]


def inspect_files(corpus: Corpus) -> Inspection:
    """Look at every file of a corpus, without decoding any audio."""
    probe = functools.cache(audio.probe)  # Many cuts may share one file.
    headers: list[tuple[Recording, audio.Header]] = []
    seconds: dict[str, float] = {}
    faults: list[tuple[Recording, str]] = []
    left_out: list[Problem] = []
    for recording in corpus.recordings:
        try:
            if clip := recording.audio:
                seconds[recording.name] = check_cut(clip, probe(clip.path))
                headers.append((recording, probe(clip.path)))
        except RecordingError as error:
            faults.append((recording, str(error)))
        try:
            if path := recording.transcript_file:
                notes = read_transcript(recording).left_out
                left_out += (Problem(path.name, f"left out {note}", stops=False) for note in notes)
        except RecordingError as error:
            faults.append((recording, str(error)))
        faults += ((recording, fault) for fault in _missing_files(recording))
    warnings = (
        *_duplicates(corpus.recordings),
        *_samples(corpus.recordings),
        *_gaps(corpus.recordings),
        *_disagreements(corpus.recordings),
        *_lookalikes(corpus.recordings),
        *_broken_off([each for each, _ in headers]),
        *equipment_by_label(corpus.source.name, headers),
    )
    return Inspection(warnings, tuple(faults), seconds, tuple(left_out))


def _warning(recording: Recording, message: str, gist: str) -> Problem:
    return Problem(recording.origin or recording.name, message, False, gist)


def _missing_files(recording: Recording) -> Iterator[str]:
    for path in filter(None, (recording.speakers, recording.image)):
        if not (os.access(path, os.R_OK) and path.stat().st_size):
            yield f"{path} does not exist, or is empty"


def _samples(recordings: Sequence[Recording]) -> Iterator[Problem]:
    for path, (first, *_) in grouped(recordings, lambda each: each.examiner_sample).items():
        if path is None:
            continue
        try:
            audio.probe(path)
        except RecordingError as error:
            yield Problem(first.origin, f"the examiner_sample {error}")


def _duplicates(recordings: Sequence[Recording]) -> Iterator[Problem]:
    for copy, first in copies(recordings):
        if copy.name != first.name:  # The reader has named that already.
            message = f"{copy.name} is a duplicate of {first.name} ({first.origin})"
            yield _warning(copy, message, "a recording is a duplicate of another")


def _gaps(recordings: Sequence[Recording]) -> Iterator[Problem]:
    for column in ("participant", "label"):
        lacking = [each for each in recordings if getattr(each, column) is None]
        for recording in lacking if len(lacking) < len(recordings) else ():
            fault = f"has no {column}, and is left out"
            yield _warning(recording, f"{recording.name} {fault}", f"a recording {fault}")


def _disagreements(recordings: Sequence[Recording]) -> Iterator[Problem]:
    for column in ("sex", "age", "mmse"):
        filled = (each for each in recordings if getattr(each, column) is not None)
        for first, *others in grouped(filled, lambda each: (each.person, each.visit)).values():
            differing = (each for each in others if getattr(each, column) != getattr(first, column))
            if other := next(differing, None):
                message = f"the {column} of {first.person} differs from {first.origin}"
                gist = f"the rows of one visit disagree on the {column}"
                advice = "" if first.visit else ": if there were several, name their column visit"
                yield _warning(other, f"{message}, in the same visit{advice}", gist)


def _lookalikes(recordings: Sequence[Recording]) -> Iterator[Problem]:
    """`007` is not `7`, but a spreadsheet may have turned one into the other."""
    people = {each.participant: each for each in reversed(recordings) if each.participant}
    for first, *others in grouped(people.values(), lambda each: each.person.lstrip("0")).values():
        for other in others:
            message = f"participants {other.person} and {first.person} count as two people"
            gist = "two participants differ only in their leading zeros, and count as two people"
            yield _warning(other, f"{message}: if they are one, spell them alike", gist)


def _broken_off(recordings: Sequence[Recording]) -> Iterator[Problem]:
    for each in recordings:
        if each.audio and unfinished_mark(each.audio.path).exists():
            advice = "record it again, or choose Keep it on the study page"
            fault = "was broken off while it was recorded"
            yield _warning(each, f"{each.name} {fault}: {advice}", f"a take {fault}")
