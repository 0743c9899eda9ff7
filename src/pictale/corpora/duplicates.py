"""Finds what is in a study twice: the same audio, the same words, or the same row of a table."""

import functools
import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from pictale.errors import RecordingError
from pictale.io.files import file_digest
from pictale.records import Problem, Recording, grouped

_TELLING_BYTES, _TELLING_DIGITS = 100, 12

Pairs = Iterator[tuple[Recording, Recording]]


def shared_audio(
    recordings: Sequence[Recording], seconds: Mapping[str, float] | None = None
) -> list[Problem]:
    """One sound under two participants would be both trained on and tested on.

    Cuts are compared too, if their lengths are among the `seconds`.
    """
    overlaps = (
        _overlaps([each for each in recordings if each.name in seconds], seconds) if seconds else ()
    )
    pairs = {(a.origin, a.name): (a, b) for a, b in (*overlaps, *copies(recordings))}
    return [
        Problem(
            copy.origin,
            f"{copy.person} has the audio of {first.person}, since {copy.name} is the same audio "
            f"as {first.name} ({first.origin}): correct or remove it",
        )
        for copy, first in pairs.values()
        if copy.audio and copy.person != first.person
    ]


def copies(recordings: Sequence[Recording]) -> Pairs:
    """Each recording that has the content of an earlier one, and that one."""
    # Only files that agree in size and in a sample of their bytes are read to the end.
    for sample, alike in grouped(recordings, functools.partial(_content, _sample)).items():
        if sample and alike[1:]:
            for first, *others in grouped(alike, functools.partial(_content, file_digest)).values():
                yield from ((other, first) for other in others)


def shared_words(recordings: Iterable[Recording]) -> Iterator[Problem]:
    """Or table rows. More than two people with the same words have read them aloud."""
    gist = "two participants have the same words or values, which inflates the score if copied"
    shared = (list(each.values()) for each in _owners(recordings).values() if len(each) == 2)
    for one, other in {(a.name, b.name): (a, b) for a, b in shared}.values():
        yield Problem(
            other.origin, f"{gist}: {one.name} ({one.origin}) and {other.name}", False, gist
        )


def digests_of(recording: Recording) -> set[str]:
    """Of its audio, its words and its table row: a copy shares one, however it was saved.

    Words and rows have none where two people could have that much in common by chance.
    """
    text, row = recording.transcript.text if recording.transcript else "", recording.table_row
    letters = "".join(filter(str.isalnum, text.casefold()))
    contents: list[object] = [text, letters] if len(text.encode()) >= _TELLING_BYTES else []
    if sum(map(_significant_digits, set(filter(math.isfinite, row)))) >= _TELLING_DIGITS:
        contents.append(row)
    digests = {hashlib.sha256(repr(each).encode()).hexdigest()[:16] for each in contents}
    return digests | {sound.digest} if (sound := recording.sound) and sound.digest else digests


def telling_digests(recordings: Iterable[Recording]) -> tuple[str, ...]:
    """Those that are one person's alone."""
    return tuple(sorted(each for each, people in _owners(recordings).items() if len(people) == 1))


def _owners(recordings: Iterable[Recording]) -> dict[str, dict[str, Recording]]:
    """For each digest, the people who have it, each with a recording that does."""
    found: dict[str, dict[str, Recording]] = defaultdict(dict)
    for recording in recordings:
        for digest in digests_of(recording):
            found[digest].setdefault(recording.person, recording)
    return found


def _significant_digits(value: float) -> int:
    return len(f"{abs(value):.6e}"[:8].replace(".", "").rstrip("0"))


def _overlaps(recordings: Sequence[Recording], seconds: Mapping[str, float]) -> Pairs:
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
    """What is equal for two recordings of the same part of equal files, or of equal samples."""
    if recording.sound:
        return recording.sound.digest
    clip = recording.audio
    path = clip.path if clip else recording.transcript_file
    try:
        found = path and identify(path)
    except OSError, RecordingError:
        return None
    return found and (found, clip and (clip.start, clip.end), recording.task)


def _sample(path: Path) -> tuple[int, bytes] | None:
    if not path.is_file() or not (size := path.stat().st_size):
        return None
    with path.open("rb") as file:
        file.seek(size // 2)
        return size, file.read(256)
