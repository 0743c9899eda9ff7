"""Puts words, turns and pauses together as a transcript."""

from collections.abc import Mapping
from dataclasses import replace

from pictale.transcript import Flag, Speaker, Transcript, Word
from pictale.transcription.recognition import Reading
from pictale.transcription.roles import Roles
from pictale.transcription.script import simplified, simplified_words
from pictale.transcription.spans import Spans, shifted


def assemble(readings: Mapping[Speaker, Reading], offset: float) -> Transcript:
    """The words that were recognised in a clip, which starts `offset` seconds into its file."""
    words = [
        Word(word.text.strip(), span.start, span.end, speaker)
        for speaker, reading in readings.items()
        for word in reading.words
        for span in shifted([word.span], offset)
    ]
    theirs = readings.get("participant", Reading())
    return Transcript(
        None,
        "".join(word.text for word in theirs.words).strip(),
        tuple(sorted(words, key=lambda word: word.start or 0.0)),
        flags=shifted_flags(sum(readings.values(), Reading()).flags, offset),
    )


def completed(transcript: Transcript, speech: Spans, roles: Roles) -> Transcript:
    """In one script, and with the turns and pauses of the audio if it has none of its own."""
    if transcript.language == "zh":
        texts = simplified_words([word.text for word in transcript.words])
        words = (replace(w, text=text) for w, text in zip(transcript.words, texts, strict=True))
        transcript = replace(transcript, text=simplified(transcript.text), words=tuple(words))
    return replace(
        transcript,
        turns=transcript.turns or roles.turns(speech),
        pauses=transcript.pauses or roles.pauses(speech),
    )


def shifted_flags(flags: tuple[Flag, ...], offset: float) -> tuple[Flag, ...]:
    return tuple(Flag(f.kind, round(f.start + offset, 3), round(f.end + offset, 3)) for f in flags)
