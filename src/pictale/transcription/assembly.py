"""Puts words, turns and pauses together as a transcript."""

from collections.abc import Sequence
from dataclasses import replace

from pictale.transcript import Transcript, Turn, Word
from pictale.transcription.script import in_one_script
from pictale.transcription.spans import Spans, gaps
from pictale.transcription.whisper import Piece

SHORTEST_PAUSE = 0.25


def assemble(language: str | None, pieces: Sequence[Piece], speech: Spans) -> Transcript:
    """The transcript of recognised words."""
    words = tuple(
        Word(piece.text.strip(), piece.span.start, piece.span.end, "participant")
        for piece in pieces
        if any(map(str.isalnum, piece.text))
    )
    turns = (Turn(speech[0].start, speech[-1].end, "participant"),) if speech else ()
    text = "".join(piece.text for piece in pieces).strip()
    return complete(Transcript(language, text, words, turns), language, speech)


def complete(transcript: Transcript, language: str | None, speech: Spans) -> Transcript:
    """In one script, and with the pauses of the audio if it has none of its own."""
    pauses = tuple(gap for gap in gaps(speech) if gap.duration >= SHORTEST_PAUSE)
    return replace(
        transcript,
        language=language,
        text=in_one_script(transcript.text, language),
        words=tuple(replace(w, text=in_one_script(w.text, language)) for w in transcript.words),
        pauses=transcript.pauses or pauses,
    )
