"""Tiers of labelled intervals, as Praat and ELAN keep them: which of them hold whose words."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rapidfuzz.distance import Indel

from pictale.io.transcripts.copies import (
    checksum,
    disagreement,
    say_the_same,
    timed_like,
    which_was_edited,
)
from pictale.io.transcripts.dialogue import as_dialogue
from pictale.io.transcripts.labels import labelled
from pictale.io.transcripts.lines import Line
from pictale.io.transcripts.notation import read_words, write_words
from pictale.io.transcripts.speakers import is_named, participants, role_of
from pictale.io.transcripts.turns import FormatError, dealt, sentences, span_of
from pictale.records import Recording, Speaker, Transcript, Turn, Word
from pictale.spans import Flag, Span
from pictale.text.words import letters

_NOT_WORDS = re.compile(
    r"phon\w*|syl\w*|pitch|tones?|pauses?|silences?|flags?|notes?|comments?|noises?"
    r"|events?|gloss\w*|translation|mor|gra|pos|gestures?|gaze|ref|errors?|pictale"
)
_WORDS = re.compile(r"(?<![^\W_])wor(?:ds?)?(?![^\W_])", re.IGNORECASE)
_SILENCES = {"sil", "sp", "spn", "#", "_"}
_UNTIMED = "[untimed]"
"""Opens an interval whose place on the tier gives the order of the turns, and no more."""
_WORDLESS = "[no words]"
_OURS = "pictale - do not edit"
"""A tier of one interval: the language, and the utterances' checksums as they were written."""
_SHORTEST = 0.001


@dataclass(frozen=True)
class Interval:
    start: float
    end: float
    label: str


@dataclass(frozen=True)
class Tier:
    """An interval tier, without its blank intervals."""

    name: str
    intervals: Sequence[Interval]
    speaker: str = ""
    """ELAN may name them apart from the tier."""


def from_tiers(tiers: Sequence[Tier], recording: Recording) -> Transcript:
    named = {tier.name: tier.intervals for tier in tiers}
    own = named if {"participant - words", _OURS} & {*named} else {}  # Only then are they ours.
    notes = " ".join(each.label for each in own.get(_OURS, ()))
    language = re.search(r"language=([a-z]{2,3})\b", notes)
    written = _Written(language[1] if language else None, set(notes.split()))
    cast = _cast(tiers, recording)
    if not own and len(speech := [*cast["participant"], *cast.get("interviewer", ())]) == 1:
        lines = [
            Line(n, x.label, span=Span(x.start, x.end)) for n, x in enumerate(speech[0].intervals)
        ]
        said = labelled(lines, recording)
        if 2 * sum(bool(line.name) for line in said) > len(said) > 1:  # All speak in the one tier.
            return as_dialogue(said, recording)
    turns = [x for who, own_tiers in cast.items() for x in written.turns(who, own_tiers)]
    return Transcript(
        written.language,
        tuple(turn for _, turn in sorted(turns, key=lambda each: each[0])),
        tuple(Span(each.start, each.end) for each in own.get("pauses", ())),
        tuple(Flag(each.label, each.start, each.end) for each in own.get("flags", ())),
    )


def to_tiers(transcript: Transcript) -> list[Tier]:
    """For each speaker, one of utterances and one of words. No two intervals of a tier overlap."""
    language, said = transcript.language, sentences(transcript.turns)
    placed = list(zip(said, _intervals(said, language), strict=True))
    is_timed = [bool(turn.words) and all(map(span_of, turn.words)) for turn in said]
    tiers: dict[str, list[Interval]] = {"participant": [], "participant - words": []}
    checksums: dict[bool, set[str]] = {True: set(), False: set()}
    for (turn, interval), has_times in zip(placed, is_timed, strict=True):
        tiers.setdefault(turn.speaker, []).append(interval)
        tiers.setdefault(f"{turn.speaker} - words", []).extend(
            Interval(word.start or 0.0, word.end or 0.0, write_words([word], language))
            for word in (turn.words if has_times else ())
        )
        words = read_words(interval.label, turn.speaker)
        checksums[has_times].add(checksum(_Written(language).copy(turn.speaker, words)))
    tiers["pauses"] = [Interval(x.start, x.end, "pause") for x in transcript.pauses]
    tiers["flags"] = [Interval(x.start, x.end, x.kind) for x in transcript.flags]
    notes = [f"language={language or ''}", *sorted(checksums[True] - checksums[False])]
    end = max((x.end for each in tiers.values() for x in each), default=1.0)
    tiers[_OURS] = [Interval(0.0, end, " ".join(notes))]
    return [Tier(name, list(_one_after_another(each))) for name, each in tiers.items()]


@dataclass(frozen=True)
class _Written:
    """What a file says of how pictale wrote it."""

    language: str | None
    checksums: Collection[str] = ()

    def copy(self, speaker: Speaker, words: Sequence[Word]) -> str:
        """An utterance in one spelling, whichever tier it was read from."""
        return " ".join([speaker, *(write_words([x], self.language) for x in words)]).replace(
            " ", ""
        )

    def turns(self, speaker: Speaker, tiers: Sequence[Tier]) -> Iterator[tuple[float, Turn]]:
        """One speaker's, each with its place in the file."""
        of_words = [tier for tier in tiers if _is_word_by_word(tier, tiers)]
        words = [x for tier in of_words for each in tier.intervals for x in _timed(each, speaker)]
        labels: dict[Turn, str] = {}
        for each in (each for tier in tiers if tier not in of_words for each in tier.intervals):
            turn = Turn(each.start, each.end, speaker)
            labels[turn] = f"{labels.get(turn, '')} {each.label}".strip()
        turns = dealt(_in_order(words), list(labels))
        typed = [labels.get(replace(turn, words=())) for turn in turns]
        read = [_read(label or "", speaker) for label in typed]
        # Boundaries may have been moved, so that a word lies outside its own utterance.
        agree = bool(words) and say_the_same([x for each in read for x in each], _in_order(words))
        for turn, label, said in zip(turns, typed, read, strict=True):
            settled = self._settled(turn, said, agree)
            is_untimed = (label or "").startswith(_UNTIMED)
            if label or settled:
                times = (None, None) if is_untimed else (turn.start, turn.end)
                yield turn.start or 0.0, Turn(*times, speaker, settled)

    def _settled(self, turn: Turn, said: Sequence[Word], agree: bool) -> tuple[Word, ...]:
        """The words of an utterance, from its label or from the words' own tier."""
        is_same = say_the_same(said, turn.words)
        if agree and not is_same:
            return turn.words
        copies = [self.copy(turn.speaker, each) for each in (said, turn.words)]
        edited = which_was_edited(copies, self.checksums)
        if edited is None and said and turn.words and not is_same:
            raise disagreement(
                {
                    f"the utterance at {turn.start:g} s": said,
                    "the tier of words": turn.words,
                },
                "Make them agree, or remove the tier that is wrong",
            )
        if edited == 1 or (
            edited is None and (not said or (copies[0] == copies[1] and turn.words))
        ):
            return turn.words
        return tuple(word for word, _ in timed_like(said, turn.words))


def _cast(tiers: Sequence[Tier], recording: Recording) -> dict[Speaker, list[Tier]]:
    """The tiers of speech, by their speaker."""
    speech = [tier for tier in tiers if not any(map(_NOT_WORDS.fullmatch, _name_parts(tier)))]
    speech = [tier for tier in speech if tier.intervals or role_of(_name(tier, recording))]
    names = [_name(tier, recording) for tier in speech]
    pairs = list(zip(speech, names, strict=True))
    filled = [tier for tier in speech if tier.intervals]
    if not filled and not any(map(role_of, names)):
        listed = ", ".join(f"'{tier.name}'" for tier in tiers) or "none"
        raise FormatError(f"has no tier with words in it (its tiers: {listed})")
    is_said = any(role_of(x) == "participant" or is_named(x, recording) for x in names)
    if not is_said and len(filled) == 1:
        return {"participant": filled}
    others = [tier for tier, name in pairs if role_of(name) in ("interviewer", "companion")]
    if not is_said and (nameless := [tier for tier, name in pairs if not name]):
        copies = [tier for tier in filled if tier not in nameless and _is_copy(tier, nameless[0])]
        own = [*nameless, *copies]
    else:
        found = participants(list(dict.fromkeys(filter(None, names))), recording)
        own = [tier for tier, name in pairs if name in found]
        if not any(map(role_of, found)) or not others:
            others += [x for x, name in pairs if name and not role_of(name) and x not in own]
    kinds = [_is_named_words(tier) for tier in own if tier.intervals]
    if len(kinds) > len(set(kinds)):
        listed = ", ".join(f"'{tier.name}'" for tier in own)
        raise FormatError(
            f"has several tiers that could be the participant's ({listed}): name the right one, "
            "and no other, 'participant'"
        )
    return {"participant": own, "interviewer": [tier for tier in others if tier not in own]}


def _name(tier: Tier, recording: Recording) -> str:
    """Whose it is. A tier that is only called `words` is no one's."""
    name = _WORDS.sub("", tier.name).strip(' -_@"')
    is_telling = role_of(name) or is_named(name, recording)
    return name if is_telling else tier.speaker or name


def _is_copy(tier: Tier, other: Tier) -> bool:
    texts = (letters("".join(x.label for x in each.intervals)) for each in (tier, other))
    return Indel.normalized_similarity(*texts) > 0.7


def _name_parts(tier: Tier) -> list[str]:
    return re.findall(r"[^\W\d_]+", tier.name.casefold())


def _is_named_words(tier: Tier) -> bool:
    return bool(_WORDS.search(tier.name))


def _is_word_by_word(tier: Tier, tiers: Sequence[Tier]) -> bool:
    """Whether each interval is a word rather than a turn."""
    if any(map(_is_named_words, tiers)):
        return _is_named_words(tier)
    return all(len(_read(each.label, "participant")) <= 1 for each in tier.intervals)


def _read(label: str, speaker: Speaker) -> list[Word]:
    return [] if label in _SILENCES else read_words(label, speaker)


def _timed(interval: Interval, speaker: Speaker) -> Iterator[Word]:
    """Several words in one interval share its time."""
    words = _read(interval.label, speaker)
    whole = Word("".join(word.text for word in words), interval.start, interval.end, speaker)
    return (
        word if word.text else replace(whole, pauses=word.pauses, text="")
        for word, _ in timed_like(words, [whole])
    )


def _in_order(words: Iterable[Word]) -> list[Word]:
    return sorted(words, key=lambda word: word.start or 0.0)


def _intervals(said: Sequence[Turn], language: str | None) -> Iterator[Interval]:
    has_times = any(map(span_of, said))
    now = 0.0
    for turn in said:
        label, span = write_words(turn.words, language) or _WORDLESS, span_of(turn)
        if span is None:
            span, label = Span(now, now + (_SHORTEST if has_times else 1)), f"{_UNTIMED} {label}"
        now = span.end
        yield Interval(span.start, span.end, label)


def _one_after_another(intervals: Iterable[Interval]) -> Iterator[Interval]:
    """Those that overlap or have no length are moved until Praat and ELAN take them."""
    now = 0.0
    for each in sorted(intervals, key=lambda each: each.start):
        start = max(each.start, now)
        now = each.end if each.end >= start + _SHORTEST / 2 else round(start + _SHORTEST, 6)
        yield Interval(start, now, each.label)
