"""Chooses the reader or the writer of a transcript file."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pictale.errors import InputError, RecordingError
from pictale.formats import chat, native, plain, srt, textgrid
from pictale.formats.utterances import FormatError
from pictale.records import Recording
from pictale.textfiles import as_text, read_bytes
from pictale.transcript import Transcript

MAX_BYTES = 20_000_000

_READERS: dict[str, Callable[[str, Recording], Transcript]] = {
    ".json": native.parse,
    ".cha": chat.parse,
    ".textgrid": textgrid.parse,
    ".txt": plain.parse,
}
_WRITERS: dict[str, tuple[str, Callable[[Transcript, str], str]]] = {
    "json": (".json", native.render),
    "cha": (".cha", chat.render),
    "textgrid": (".TextGrid", textgrid.render),
    "srt": (".srt", srt.render),
    "txt": (".txt", plain.render),
}
ENDINGS = tuple(_READERS)
"""The files that can be read, by their ending in lower case, from the richest to the poorest."""
FORMATS = tuple(_WRITERS)
"""The formats that can be written."""


def read_transcript(recording: Recording) -> Transcript:
    """A recording's supplied transcript: the part of it that belongs to the recording."""
    path = recording.transcript
    if path is None:
        raise RecordingError(f"{recording.name} has no transcript")
    if path.suffix.lower() not in ENDINGS:
        raise RecordingError(f"{path} is not a transcript: give .txt, .cha, .TextGrid or .json")
    with _text_of(path) as text:
        transcript = _READERS[path.suffix.lower()](text, recording)
    if not transcript.words:
        raise RecordingError(f"{path} holds no words: no speech in it is transcribed")
    if all(word.speaker == "interviewer" for word in transcript.words):
        raise RecordingError(f"{path} holds no words by the participant, only by the interviewer")
    return replace(transcript, language=recording.language or transcript.language)


def is_transcript(path: Path) -> bool:
    """Whether a file that lies in a folder is meant as a transcript."""
    if path.suffix.lower() == ".json":
        with suppress(RecordingError), _text_of(path) as text:
            return not native.is_other_json(text)
    is_paperwork = path.stem.lower() in {"readme", "license", "licence"}
    return path.suffix.lower() in ENDINGS and not is_paperwork


def read_session(path: Path) -> chat.Session:
    """What a CHAT file says of its participant and its tasks."""
    with _text_of(path) as text:
        return chat.session(text)


def render_transcript(transcript: Transcript, name: str, format: str) -> tuple[str, str]:
    """The file ending, with its dot, and the content of a transcript in one of the `FORMATS`."""
    if format.lower() not in _WRITERS:
        raise InputError(f"unknown format '{format}': give {', '.join(FORMATS)}")
    ending, render = _WRITERS[format.lower()]
    return ending, render(transcript, name)


@contextmanager
def _text_of(path: Path) -> Iterator[str]:
    content = read_bytes(path, MAX_BYTES, RecordingError)
    if content.startswith(b"ooBinaryFile"):
        raise RecordingError(f"{path} is binary: in Praat, choose Save as text file")
    # Praat itself writes UTF-16 as soon as a label is not ASCII.
    is_praats = path.suffix.lower() == ".textgrid"
    is_utf16 = is_praats and content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
    try:
        yield as_text(content, path, RecordingError, "utf-16" if is_utf16 else "utf-8-sig")
    except FormatError as error:
        raise RecordingError(f"{path} {error}") from None
