"""Transcript files, in and out."""

import codecs
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pictale.errors import InputError, RecordingError
from pictale.formats import native, plain
from pictale.formats.speech import FormatError, cut
from pictale.records import Recording
from pictale.textfiles import as_text, read_bytes
from pictale.transcript import Transcript

__all__ = ["ENDINGS", "FORMATS", "read_transcript", "render_transcript"]

MAX_BYTES = 50_000_000

_READERS: dict[str, Callable[[str], Transcript]] = {
    ".json": native.parse,
    ".txt": plain.parse,
}
_WRITERS: dict[str, tuple[str, Callable[[Transcript, str], str]]] = {
    "json": (".json", native.render),
    "txt": (".txt", plain.render),
}
ENDINGS = frozenset(_READERS)
"""The files that can be read, by their ending in lower case."""
FORMATS = tuple(_WRITERS)
"""The formats that can be written."""


def read_transcript(recording: Recording) -> Transcript:
    """A recording's supplied transcript: the part of it that belongs to the recording."""
    path = recording.transcript
    if path is None:
        raise RecordingError(f"{recording.name} has no transcript")
    ending = path.suffix.lower()
    if ending not in ENDINGS:
        raise RecordingError(f"{path} is not a transcript: give .txt, .cha, .TextGrid or .json")
    try:
        transcript = _READERS[ending](read_text(path))
        if recording.audio and not recording.task:
            transcript = cut(transcript, recording.audio.start, recording.audio.end)
    except FormatError as error:
        raise RecordingError(f"{path} {error}") from None
    if not any(word.speaker == "participant" for word in transcript.words):
        raise RecordingError(
            f"{path} holds no words{' by the participant' * bool(transcript.words)}"
        )
    return replace(transcript, language=recording.language or transcript.language)


def render_transcript(transcript: Transcript, name: str, format: str) -> tuple[str, str]:
    """The file ending, with its dot, and the content of a transcript in one of the `FORMATS`."""
    if format.lower() not in _WRITERS:
        raise InputError(f"unknown format '{format}': give {', '.join(FORMATS)}")
    ending, render = _WRITERS[format.lower()]
    return ending, render(transcript, name)


def read_text(path: Path) -> str:
    """The text of a transcript file."""
    content = read_bytes(path, MAX_BYTES, RecordingError)
    # Praat itself writes UTF-16 as soon as a label is not ASCII.
    is_praats = path.suffix.lower() == ".textgrid"
    is_utf16 = is_praats and content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
    return as_text(content, path, RecordingError, "utf-16" if is_utf16 else "utf-8-sig")
