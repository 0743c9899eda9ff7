"""Looks through a corpus's files, from their headers, for what would spoil a study."""

import functools
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from pictale import audio
from pictale.cache import file_digest
from pictale.corpora.equipment import equipment_by_label
from pictale.corpora.files import unfinished_mark
from pictale.corpora.rows import grouped
from pictale.errors import RecordingError
from pictale.formats import read_transcript
from pictale.records import Corpus, Exclusion, Problem, Recording

_UNUSABLE, _COPY = "a recording cannot be used", "a recording is a duplicate of another"


@dataclass(frozen=True)
class Findings:
    """What a look at a corpus's files shows."""

    problems: tuple[Problem, ...]
    """The reader's own, and all that were found here."""
    unusable: tuple[Exclusion, ...]
    """The recordings with a file that cannot be read. Each is among the problems too."""
    seconds: Mapping[str, float]
    """The length of each recording whose audio can be read."""
    copies: tuple[tuple[Recording, Recording], ...]
    """Each recording that has all or most of the content of an earlier one, and that one."""

    def shared_audio(self, studied: Container[str]) -> list[Problem]:
        """One sound under two participants would be both trained on and tested on."""
        return [
            Problem(
                copy.origin, f"{copy.person} has the audio of {first.person}: correct or remove it"
            )
            for copy, first in self.copies
            if copy.audio
            and copy.person != first.person
            and copy.name in studied
            and first.name in studied
        ]


def examine(corpus: Corpus) -> Findings:
    """Look at every file of a corpus, without decoding any audio."""
    probe = functools.cache(audio.probe)  # Many cuts may share one file.
    heard: list[tuple[Recording, audio.Header]] = []
    seconds: dict[str, float] = {}
    faults: list[tuple[Recording, str]] = []
    for recording in corpus.recordings:
        try:
            if clip := recording.audio:
                seconds[recording.name] = audio.check_cut(clip, probe(clip.path))
                heard.append((recording, probe(clip.path)))
        except RecordingError as error:
            faults.append((recording, str(error)))
        faults += ((recording, fault) for fault in _other_faults(recording))
    copies = tuple(_copies(corpus.recordings))
    audible, copied = [each for each, _ in heard], {(a.name, b.name) for a, b in copies}
    overlaps = [(a, b) for a, b in _overlaps(audible, seconds) if (a.name, b.name) not in copied]
    problems = (
        *corpus.problems,
        *(Problem(each.recording, each.reason, False, _UNUSABLE) for each in corpus.excluded),
        *(_warning(recording, fault, _UNUSABLE) for recording, fault in faults),
        *(
            _warning(a, f"{a.name} is a duplicate of {b.name} ({b.origin})", _COPY)
            for a, b in copies
        ),
        *_gaps(corpus.recordings),
        *_disagreements(corpus.recordings),
        *_lookalikes(corpus.recordings),
        *_broken_off(audible),
        *equipment_by_label(corpus.source.name, heard),
    )
    reasons = {recording.name: fault for recording, fault in reversed(faults)}
    unusable = tuple(Exclusion(name, reason) for name, reason in reversed(reasons.items()))
    return Findings(problems, unusable, seconds, (*copies, *overlaps))


def _warning(recording: Recording, message: str, gist: str) -> Problem:
    return Problem(recording.origin or recording.name, message, False, gist)


def _other_faults(recording: Recording) -> Iterator[str]:
    if recording.transcript:
        try:
            read_transcript(recording)
        except RecordingError as error:
            yield str(error)
    for path in filter(None, (recording.speakers, recording.image)):
        if not _size(path):
            yield f"{path} does not exist, or is empty"


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _copies(recordings: Sequence[Recording]) -> Iterator[tuple[Recording, Recording]]:
    # Only files that agree in size and in a sample of their bytes are read to the end.
    for sample, alike in grouped(recordings, functools.partial(_content, _sample)).items():
        if sample and alike[1:]:
            for first, *others in grouped(alike, functools.partial(_content, file_digest)).values():
                yield from ((other, first) for other in others if other.name != first.name)


def _overlaps(
    recordings: Sequence[Recording], seconds: Mapping[str, float]
) -> Iterator[tuple[Recording, Recording]]:
    """Cuts of one file that share more than half of the shorter one."""
    cuts = sorted(
        (str(r.audio.path), r.audio.start, n) for n, r in enumerate(recordings) if r.audio
    )
    for (file, start, one), (next_file, next_start, other) in pairwise(cuts):
        first, second = recordings[one], recordings[other]
        shared = start + seconds[first.name] - next_start
        if file == next_file and shared > min(seconds[first.name], seconds[second.name]) / 2:
            yield second, first


def _content(identify: Callable[[Path], object], recording: Recording) -> object:
    """What is equal for two recordings of the same part of equal files."""
    clip = recording.audio
    path = clip.path if clip else recording.transcript
    try:
        found = path and identify(path)
    except (OSError, RecordingError):
        return None
    return found and (found, clip and (clip.start, clip.end), recording.task)


def _sample(path: Path) -> tuple[int, bytes] | None:
    if not path.is_file() or not (size := _size(path)):
        return None
    with path.open("rb") as file:
        file.seek(size // 2)
        return size, file.read(256)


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
