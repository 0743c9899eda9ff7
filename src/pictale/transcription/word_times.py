"""Gives a supplied transcript the word times that it lacks, and checks that it fits its audio."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from pictale.io.transcripts.turns import dealt, extent, span_of, turn_of
from pictale.records import Recording, Speaker, Transcript, Turn, Word
from pictale.spans import Flag, Span, Spans, gaps, hull, merged, shifted, total, widened, within
from pictale.text.words import ends_sentence
from pictale.transcription.forced_alignment import Alignment
from pictale.transcription.pauses import SHORTEST_PAUSE, find_turns, speech_by_speaker
from pictale.transcription.rooms import LEAST_ROOM, Untimed, spread
from pictale.transcription.speaker_times import from_turns, waits_for_words

MISMATCH = "transcript_mismatch"

_LEAST_LIKENESS = 0.6
"""Other words, even about the same picture, are under 0.5 alike, and the right ones 0.8 or more."""
_ENOUGH_WORDS = 10
_FASTEST = 6.5
"""Words in a second of speech."""
_LEAST_INSIDE, _LEAST_COVERED, _MOST_ASTRAY = 0.8, 0.7, 0.2
"""Shares of time. The right words cover under a tenth of the silences, and others about half."""

Align = Callable[[Sequence[Untimed], Spans], Alignment]


def needs_whisper(recording: Recording) -> bool:
    """A lone word between timed ones, such as a fragment, takes the time between them."""
    words = recording.transcript.words if recording.transcript else ()
    runs = groupby(words, lambda word: word.start is None)
    return any(is_untimed and len(list(run)) > 1 for is_untimed, run in runs)


def on_its_clock(transcript: Transcript, audio: Span) -> Transcript:
    """Without its times if most lie outside the audio, as those of a clock or a video may."""
    timed = list(filter(None, map(span_of, transcript.turns)))
    if 2 * total(within(timed, [audio])) >= total(merged(timed)):
        return transcript
    bare = transcript.with_words(replace(word, start=None, end=None) for word in transcript.words)
    turns = (replace(turn, start=None, end=None) for turn in bare.turns if turn.words)
    return replace(bare, turns=tuple(turns), pauses=(), flags=())


def with_word_times(recording: Recording, align: Align | None = None) -> Recording:
    """With times for every word and turn, and for the interviewer if only the words tell them."""
    sound, transcript = recording.sound, recording.transcript
    if not (sound and sound.speech and transcript):
        return recording
    is_joint = waits_for_words(recording)
    shares = speech_by_speaker(sound.speech, recording.interviewer)
    words, fits = (
        list(transcript.words),
        _lies_in_speech(transcript.words, sound.speech, shares["participant"]),
    )
    groups: list[set[Speaker]] = [{*shares}] if is_joint else [{who} for who in shares]
    for group in groups:
        places = [n for n, x in enumerate(words) if x.speaker in group and x.start is None]
        turns = [turn for turn in transcript.turns if turn.speaker in group]
        untimed = _untimed(turns, sound.span)
        speech = sound.speech if is_joint else shares[min(group)] or sound.speech
        found = align(untimed, speech) if align and untimed else Alignment(spread(untimed, speech))
        for place, span in zip(places, shifted(found.spans, 0.0), strict=True):
            words[place] = replace(words[place], start=span.start, end=span.end)
        if "participant" in group and len(untimed) >= _ENOUGH_WORDS:
            has_room = len(untimed) <= _FASTEST * total(found.spans)
            fits &= has_room and found.likeness >= _LEAST_LIKENESS
    transcript = transcript.with_words(words)
    transcript = replace(transcript, turns=_timed_turns(transcript, recording, is_joint))
    spoken = from_turns(transcript, sound.span) if is_joint else None
    whole = hull(sound.speech)
    return replace(
        recording,
        transcript=transcript,
        interviewer=spoken.interviewer if spoken else recording.interviewer,
        flags=recording.flags + (() if fits else (Flag(MISMATCH, whole.start, whole.end),)),
    )


def _untimed(turns: Sequence[Turn], whole: Span) -> list[Untimed]:
    """Each lies inside its turn, after all that is timed before it and before all that follows."""
    said = [(turn, word) for turn in turns for word in turn.words]
    starts = accumulate((max(t.start or 0.0, x.end or 0.0, whole.start) for t, x in said), max)
    limits = [min(x for x in (t.end, w.start, whole.end) if x is not None) for t, w in said]
    ends = list(accumulate(reversed(limits), min))[::-1]
    return [
        Untimed(
            word.text,
            Span(min(start, max(end - LEAST_ROOM, 0.0)), max(end, LEAST_ROOM)),
            word.speaker,
        )
        for (_, word), start, end in zip(said, starts, ends, strict=True)
        if word.start is None
    ]


def _timed_turns(transcript: Transcript, recording: Recording, is_joint: bool) -> tuple[Turn, ...]:
    """Turns that were timed stay as they are. If none was, they are the floors in the audio."""
    assert recording.sound
    floors = find_turns(recording.sound.speech, recording.interviewer)
    turns = [turn if span_of(turn) else turn_of(turn.words) for turn in transcript.turns]
    if not (is_joint or extent(transcript.turns)):
        words = [x for turn in turns for x in (*turn.words[:-1], _as_last(turn))]
        return tuple(dealt(sorted(words, key=lambda word: word.start or 0.0), floors))
    if all(turn.speaker == "participant" for turn in turns):
        turns += (floor for floor in floors if floor.speaker == "interviewer")
    return tuple(sorted(turns, key=lambda turn: turn.start or 0.0))


def _as_last(turn: Turn) -> Word:
    return replace(turn.words[-1], final=not ends_sentence(turn.words[-1].text))


def _lies_in_speech(words: Sequence[Word], speech: Spans, own: Spans) -> bool:
    """Some aligners stretch words over pauses, and some speech goes untyped. But not both."""
    timed = list(filter(None, map(span_of, words)))
    if len(timed) < _ENOUGH_WORDS:
        return True
    heard = widened(speech, SHORTEST_PAUSE)
    is_inside = _share(timed, [hull(heard)]) >= _LEAST_INSIDE
    is_covered = len(timed) < len(words) or _share(own, widened(timed, 0.1)) >= _LEAST_COVERED
    silences, blanks = (gaps(merged(each, SHORTEST_PAUSE)) for each in (speech, timed))
    return (
        is_inside
        and is_covered
        and min(_share(silences, timed), _share(blanks, speech)) < _MOST_ASTRAY
    )


def _share(spans: Sequence[Span], limits: Sequence[Span]) -> float:
    """Of their time that the `limits` cover. Less than two seconds proves little."""
    return total(within(spans, limits)) / max(total(merged(spans)), 2.0)
