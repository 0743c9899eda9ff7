"""Praat's TextGrid: which of its tiers hold whose words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from pictale.io.transcripts import prose
from pictale.io.transcripts.praat import Interval, Tier, read_tiers, write_tiers
from pictale.io.transcripts.utterances import (
    FormatError,
    Utterance,
    assemble,
    clipped,
    dealt_by_time,
    span_of,
    utterances_of,
    within,
)
from pictale.records import Recording, Speaker, Transcript, Turn, Word
from pictale.spans import Flag, Span

_NOT_WORDS = re.compile(
    r"phon\w*|syl\w*|pitch|tones?|pauses?|silences?|flags?|notes?|comments?|noises?"
    r"|events?|gloss\w*|translation|mor|gra|pos"
)
_SILENCES = {"sil", "sp", "spn", "#", "_"}
_UNTIMED = "[untimed]"
"""Opens an interval whose place on the tier gives the order of the turns, and no more."""
_WORDLESS = "[no words]"


def parse(text: str, recording: Recording) -> Transcript:
    tiers = read_tiers(text)
    said = _utterances(_cast(tiers))
    named = {tier.name: tier.intervals for tier in tiers}
    own = named if "participant - words" in named else {}  # Only then do we know their meaning.
    pauses = (Span(each.start, each.end) for each in own.get("pauses", ()))
    flags = (Flag(each.label, each.start, each.end) for each in own.get("flags", ()))
    return replace(
        assemble(within(said, recording.audio)),
        pauses=clipped(pauses, recording.audio),
        flags=clipped(flags, recording.audio),
    )


def render(transcript: Transcript, name: str) -> str:
    said = utterances_of(transcript)
    turns = list(_turn_intervals(said))
    tiers = []
    for speaker in get_args(Speaker):
        own = [interval for who, interval in turns if who == speaker]
        words = [
            Interval(span.start, span.end, word.text)
            for each in said
            if each.turn.speaker == speaker and all(map(span_of, each.words))
            for word in each.words
            if (span := span_of(word))
        ]
        if own or speaker == "participant":
            tiers += [Tier(speaker, own), Tier(f"{speaker} - words", words)]
    tiers.append(Tier("pauses", [Interval(p.start, p.end, "pause") for p in transcript.pauses]))
    flags = sorted(transcript.flags, key=lambda flag: flag.start)
    tiers.append(Tier("flags", [Interval(flag.start, flag.end, flag.kind) for flag in flags]))
    return write_tiers(tiers)


def _cast(tiers: Sequence[Tier]) -> list[tuple[Speaker, Tier]]:
    """The tiers of speech and their speakers."""
    speech = [tier for tier in tiers if not any(map(_NOT_WORDS.fullmatch, _name_parts(tier)))]
    own = [tier for tier in speech if _speaker(tier) == "participant"]
    others = [tier for tier in speech if _speaker(tier) == "interviewer"]
    if not own:
        unnamed = [tier for tier in speech if tier.intervals and not _speaker(tier)]
        own = [tier for tier in unnamed if _is_named_words(tier)] or unnamed
        filled = [tier for tier in others if tier.intervals]
        if not own and len(filled) == 1:
            own, others = filled, []
    is_one_speaker = len(own) == 1 or sorted(map(_is_named_words, own)) == [False, True]
    if not is_one_speaker:
        names = ", ".join(f"'{tier.name}'" for tier in tiers) or "none"
        if not own:
            raise FormatError(f"has no tier with words in it (its tiers: {names})")
        raise FormatError(
            f"has several tiers that could be the participant's ({names}): name the right one, "
            "and no other, 'participant'"
        )
    cast: list[tuple[Speaker, Tier]] = [("participant", tier) for tier in own]
    return cast + [("interviewer", tier) for tier in others]


def _utterances(cast: Sequence[tuple[Speaker, Tier]]) -> list[Utterance]:
    words: list[Word] = []
    labels: dict[Turn, str] = {}
    for speaker, tier in cast:
        if _is_word_by_word(tier, cast):
            texts = ((each, prose.without_remarks(each.label)) for each in tier.intervals)
            words += [
                Word(text, each.start, each.end, speaker)
                for each, text in texts
                if prose.is_word(text) and text not in _SILENCES
            ]
        else:
            labels |= {Turn(each.start, each.end, speaker): each.label for each in tier.intervals}
    dealt = dealt_by_time(sorted(words, key=lambda word: word.start or 0.0), labels)
    return [each if each.words else _from_label(each.turn, labels[each.turn]) for each in dealt]


def _name_parts(tier: Tier) -> list[str]:
    return re.findall(r"[^\W\d_]+", tier.name.casefold())


def _speaker(tier: Tier) -> Speaker | None:
    return next(filter(None, map(prose.speaker_named, _name_parts(tier))), None)


def _is_named_words(tier: Tier) -> bool:
    return not {"word", "words", "wor"}.isdisjoint(_name_parts(tier))


def _is_word_by_word(tier: Tier, cast: Sequence[tuple[Speaker, Tier]]) -> bool:
    """Whether each interval is a word rather than a turn."""
    if any(_is_named_words(other) for _, other in cast if _speaker(other) == _speaker(tier)):
        return _is_named_words(tier)
    return all(len(prose.split(prose.without_remarks(each.label))) <= 1 for each in tier.intervals)


def _from_label(turn: Turn, label: str) -> Utterance:
    text = "" if label in _SILENCES else prose.without_remarks(label)
    is_untimed = label.startswith(_UNTIMED)
    return Utterance.of_text(text, Turn(None, None, turn.speaker) if is_untimed else turn)


def _turn_intervals(said: Sequence[Utterance]) -> Iterator[tuple[Speaker, Interval]]:
    has_times = any(span_of(each.turn) for each in said)
    now = 0.0
    for each in said:
        label = " ".join(word.text for word in each.words) or _WORDLESS
        span = span_of(each.turn)
        if span is None:
            span, label = Span(now, now + (0.001 if has_times else 1)), f"{_UNTIMED} {label}"
        now = span.end
        yield each.turn.speaker, Interval(span.start, span.end, label)
