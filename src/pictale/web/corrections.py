"""A transcript as the corrector sees it, and the file that their corrections become."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

from pictale.corpora.editing import why_read_only
from pictale.errors import InputError, RecordingError
from pictale.io.files import file_digest, replacing
from pictale.io.transcripts import native, read_as_it_is, read_transcript
from pictale.io.transcripts.turns import assemble
from pictale.records import Clip, Kind, Recording, Speaker, Transcript, Turn, Word
from pictale.spans import FLAG_ADVICE, Flag, Span
from pictale.web import wav
from pictale.web.folder import ConflictError, StudyFolder


@dataclass(frozen=True)
class EditorWord:
    """A word. One that was retyped has none of its codes."""

    text: str
    start: float | None
    end: float | None
    kind: Kind = "word"
    retraced: bool = False
    pauses: tuple[str, ...] = ()
    final: bool = False


@dataclass(frozen=True)
class Passage:
    """A turn with its words."""

    speaker: Speaker
    start: float | None
    end: float | None
    words: tuple[EditorWord, ...]


@dataclass(frozen=True)
class Correction:
    version: str
    """Of the transcript that was corrected."""
    turns: tuple[Passage, ...]
    flags: tuple[Flag, ...]


@dataclass(frozen=True)
class Proof(Correction):
    """All that the corrector is told. Nothing in it names the person, a diagnosis or a score."""

    pauses: tuple[Span, ...]
    language: str | None
    picture: str | None
    start: float
    """Where the clip begins in its file."""
    advice: Mapping[str, str]
    """By kind of flag, what to listen for."""
    read_only: str | None
    """Why no correction could be saved."""


def sound(folder: StudyFolder, recording: Recording) -> bytes:
    try:
        return wav.as_heard(_clip(folder, recording))
    except RecordingError as error:  # Its path may give the diagnosis away.
        raise InputError(error.cause, "This recording") from None


def proof(folder: StudyFolder, recording: Recording) -> Proof | None:
    """None until the recording has a transcript."""
    clip, path = _clip(folder, recording), folder.transcript(recording)
    if not recording.transcript_file and folder.corrected(recording).exists():
        path = folder.corrected(recording)  # A save was broken off before the manifest named it.
    if path is None:
        return None
    try:
        version = file_digest(folder.own(path))
        # An automatic one may give the participant no words, which is just what wants correcting.
        transcript = read_as_it_is(replace(recording, transcript_file=path))
    except RecordingError:  # The reason may name the file, or quote it.
        raise InputError("Its transcript cannot be read. The check of the study says why") from None
    return Proof(
        version,
        tuple(map(_passage, transcript.turns)),
        transcript.flags,
        transcript.pauses,
        recording.language or transcript.language,
        recording.picture,
        clip.start,
        FLAG_ADVICE,
        why_read_only(folder.manifest),
    )


def save(folder: StudyFolder, key: str, correction: Correction) -> str:
    """Write the correction and have the manifest name it, or do neither. Returns its version."""
    with ExitStack() as taking_back:
        with folder.editing() as draft:
            recording = folder.recording(key)
            before, path = proof(folder, recording), folder.own(folder.corrected(recording))
            if before is None or before.version != correction.version:
                raise ConflictError(
                    "Nothing was saved, since this transcript was changed elsewhere in the "
                    "meantime. "
                    "Your edits are still on this screen. Reload it to see the other version"
                )
            if path.exists() and recording.transcript_file not in (None, path):
                raise ConflictError(
                    "Nothing was saved, since this recording has both a supplied transcript and an "
                    "earlier correction. Move the correction out of the study's transcripts folder"
                )
            if recording.transcript_file != path:
                earlier = draft.cells(recording.row).get("transcript", "")
                cells = {"transcript": folder.cell(path), "earlier_transcript": earlier}
                draft.change(recording.row, cells)
            old = path.read_bytes() if path.exists() else None
            _write(_transcript(correction, before), replace(recording, transcript_file=path), path)
            taking_back.callback(partial(path.write_bytes, old) if old else path.unlink)
            version = file_digest(path)
        taking_back.pop_all()
    return version


def _clip(folder: StudyFolder, recording: Recording) -> Clip:
    if recording.audio is None:
        raise InputError("This recording has no audio, so it cannot be corrected by ear")
    folder.own(recording.audio.path)
    return recording.audio


def _write(transcript: Transcript, recording: Recording, path: Path) -> None:
    with replacing(path) as part:
        part.write_text(native.render(transcript, recording), encoding="utf-8")
        try:
            read_transcript(replace(recording, transcript_file=part))
        except RecordingError as error:
            raise InputError(f"Nothing was saved, since this transcript {error.cause}") from None


def _transcript(correction: Correction, before: Proof) -> Transcript:
    # Pauses are the participant's alone. Left out, they are found again from the audio.
    pauses = before.pauses if _floors(correction.turns) == _floors(before.turns) else ()
    turns = assemble(map(_turn, correction.turns))
    return Transcript(before.language, turns, pauses, correction.flags, "corrected")


def _floors(passages: Sequence[Passage]) -> list[Turn]:
    return [Turn(each.start, each.end, each.speaker) for each in passages]


def _passage(turn: Turn) -> Passage:
    words = (
        EditorWord(**{x.name: getattr(word, x.name) for x in fields(EditorWord)})
        for word in turn.words
    )
    return Passage(turn.speaker, turn.start, turn.end, tuple(words))


def _turn(passage: Passage) -> Turn:
    words = tuple(Word(**vars(token), speaker=passage.speaker) for token in passage.words)
    return native.without_remarks(Turn(passage.start, passage.end, passage.speaker, words))
