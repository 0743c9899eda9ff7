"""Transcript files, in and out: chooses the reader or the writer."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from pictale.errors import InputError, RecordingError
from pictale.io.files import as_text, read_bytes
from pictale.io.transcripts import chat, elan, native, plain, subtitles, textgrid
from pictale.io.transcripts.turns import FormatError, assemble, cut
from pictale.records import CORRECTED, Recording, Transcript

MAX_BYTES = 20_000_000

_READERS: dict[str, Callable[[str, Recording], Transcript]] = {
    ".json": native.parse,
    ".cha": chat.parse,
    ".textgrid": textgrid.parse,
    ".eaf": elan.parse,
    ".txt": plain.parse,
    ".docx": plain.parse,
    ".vtt": subtitles.parse_webvtt,
    ".srt": subtitles.parse_subrip,
}
_WRITERS: dict[str, tuple[str, Callable[[Transcript, Recording], str]]] = {
    "json": (".json", native.render),
    "cha": (".cha", chat.render),
    "textgrid": (".TextGrid", textgrid.render),
    "eaf": (".eaf", elan.render),
    "srt": (".srt", subtitles.render),
    "txt": (".txt", plain.render),
}
ENDINGS = tuple(_READERS)
"""The files that can be read, by their ending in lower case, from the richest to the poorest."""
FORMATS = tuple(_WRITERS)
"""The formats that can be written."""


def read_transcript(recording: Recording) -> Transcript:
    """A recording's supplied transcript, which must give the participant some words."""
    transcript, path = read_as_it_is(recording), recording.transcript_file
    if not transcript.words:
        raise RecordingError("holds no words: no speech in it is transcribed", path)
    if not transcript.text:
        raise RecordingError("holds no words by the participant, only by the interviewer", path)
    return transcript


def read_as_it_is(recording: Recording) -> Transcript:
    """The part of a recording's supplied transcript that belongs to the recording."""
    path = recording.transcript_file
    if path is None:
        raise RecordingError(f"{recording.name} has no transcript")
    if (ending := path.suffix.lower()) not in ENDINGS:
        raise RecordingError(f"is not a transcript: save it as {', '.join(ENDINGS)}", path)
    with _text_of(path) as text:
        found = _READERS[ending](text, recording)
        found = replace(found, turns=assemble(found.turns))
        found = found if recording.task else cut(found, recording.audio)
    stated = found.source if ending == ".json" else ""
    source = "corrected" if path.name.endswith(CORRECTED) else stated or f"supplied ({ending})"
    return replace(found, language=recording.language or found.language, source=source)


def is_transcript(path: Path) -> bool:
    """Whether a file that lies in a folder is meant as a transcript."""
    if path.suffix.lower() == ".json":
        with suppress(RecordingError), _text_of(path) as text:
            return not native.is_other_json(text)
    is_paperwork = path.stem.lower() in {"readme", "license", "licence"} or path.name[:2] == "~$"
    return path.suffix.lower() in ENDINGS and not is_paperwork


def read_session(path: Path) -> chat.Session:
    """What a CHAT file says of its participant and its tasks."""
    with _text_of(path) as text:
        return chat.session(text)


def render_transcript(transcript: Transcript, recording: Recording, format: str) -> tuple[str, str]:
    """The file ending, with its dot, and the content of a transcript in one of the `FORMATS`."""
    if format.lower() not in _WRITERS:
        raise InputError(f"unknown format '{format}': give {', '.join(FORMATS)}")
    ending, render = _WRITERS[format.lower()]
    return ending, render(transcript, recording)


@contextmanager
def _text_of(path: Path) -> Iterator[str]:
    content = read_bytes(path, MAX_BYTES, RecordingError)
    if content.startswith(b"ooBinaryFile"):
        raise RecordingError("is binary: in Praat, choose Save as text file", path)
    # Praat itself writes UTF-16 as soon as a label is not ASCII.
    is_praats = path.suffix.lower() == ".textgrid"
    is_utf16 = is_praats and content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE))
    try:
        if path.suffix.lower() == ".docx":
            yield plain.text_of_document(content)
        else:
            yield as_text(content, path, RecordingError, "utf-16" if is_utf16 else "utf-8-sig")
    except FormatError as error:
        raise RecordingError(f"{error}", path) from None
