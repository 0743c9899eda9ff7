"""Decodes speech into timed words, and tries again where they cannot be right."""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched, chain

from pictale.audio import Samples
from pictale.spans import (
    Flag,
    Span,
    Spans,
    around,
    hull,
    total,
    untouched,
    widened,
    within,
    without,
)
from pictale.text.fillers import may_be_filler
from pictale.transcription.alignment import LEADS, placed
from pictale.transcription.faults import (
    MISSED,
    crowds,
    find_faults,
    is_mostly,
    is_suspect,
    loops,
    saying_time,
    sentences_in,
    skipped,
    too_brief,
    unstretched,
)
from pictale.transcription.fillers import PROMPTS, with_fillers
from pictale.transcription.whisper import FULL, MOST_TOKENS, Encoded, TimedWord, Whisper
from pictale.transcription.windows import MARGIN, Window, pack, speech_windows

TAIL = 2.5
"""Seconds of silence after a window. With less, Whisper stops at the end of an early sentence."""
LEAST_INPUT = 10.0
_BATCH = 8
_WINDOW = 22.0
"""Seconds. Attention costs the square of a window's length, and shorter ones lose words."""
_TOKENS_A_SECOND = 20
_SURE, _CLEAR = 0.95, 0.8
_SHORTEST_TO_DIVIDE = 4.0
_COUGH = 1.5
"""Seconds. So little may be no speech at all."""


@dataclass(frozen=True)
class Hypothesis:
    """Words, and what is wrong with them, in seconds from the first sample."""

    words: tuple[TimedWord, ...] = ()
    flags: tuple[Flag, ...] = ()

    def __add__(self, later: Hypothesis) -> Hypothesis:
        return Hypothesis(self.words + later.words, self.flags + later.flags)

    def in_order(self) -> Hypothesis:
        return replace(self, words=tuple(sorted(self.words, key=lambda word: word.span.start)))


@dataclass(frozen=True)
class _Attempt:
    hypothesis: Hypothesis
    doubt: float
    """Roughly the seconds of speech that it has wrong, and at least one for each fault."""
    only_missed: bool = False
    """Whether the words that it does have seem sound."""


@dataclass(frozen=True)
class _Batch:
    windows: Sequence[Window]
    encoded: Sequence[Encoded]


@dataclass(frozen=True)
class Recognizer:
    """Recognises the `speech` in a recording."""

    whisper: Whisper
    samples: Samples
    speech: Spans
    verbatim: bool = True

    def language(self) -> str:
        """The language that `recognize` would find."""
        return self._language(self._encode(self._groups()[0]))

    def recognize(self, language: str | None) -> tuple[str, Hypothesis]:
        """The words, and their language: if none is given, the same encoding serves to find it."""
        first, *later = self._groups()
        opening = self._encode(first)
        spoken = language or self._language(opening)
        rest = self.whisper.threads.map(lambda each: self._read(self._encode(each), spoken), later)
        return spoken, sum(rest, self._read(opening, spoken))

    def _groups(self) -> list[Sequence[Window]]:
        """The windows that are decoded together."""
        windows = speech_windows(self.speech, self.samples, FULL - TAIL)
        if windows[1:]:  # It must be cut in any case.
            windows = speech_windows(self.speech, self.samples, _WINDOW - TAIL)
        return list(batched(windows, _BATCH, strict=False))

    def _encode(self, windows: Sequence[Window], tail: float = TAIL) -> _Batch:
        seconds = max(LEAST_INPUT, *(window.duration + tail for window in windows))
        sounds = [window.sound(self.samples) for window in windows]
        return _Batch(windows, self.whisper.encode(sounds, seconds))

    def _read(self, batch: _Batch, language: str) -> Hypothesis:
        attempts = zip(batch.windows, self._try(batch, language), strict=True)
        return sum((self._finished(*each, language) for each in attempts), Hypothesis())

    def _finished(self, window: Window, attempt: _Attempt, language: str) -> Hypothesis:
        """Some sentences come right only when heard alone. The rest is then heard without them."""
        heard = attempt.hypothesis
        odd = self._foreign(window, heard, language) or self._passed_over(window, heard, language)
        found = sum(odd.values(), Hypothesis())
        if not (others := widened((x for x in odd if odd[x].words), MARGIN)):
            return self._mended(window, attempt, language) + found
        if without(self._own(window), others):
            rest = Window(without(window.pieces, others))
            (again,) = self._try(self._encode([rest]), language)
            found += self._mended(rest, again, language)
        return found.in_order()

    def _foreign(self, window: Window, heard: Hypothesis, language: str) -> dict[Span, Hypothesis]:
        """Whisper drops a sentence in another language, or garbles it."""
        foreign = functools.cache(partial(self._in_other_language, window, language))
        passages = sentences_in(self._own(window))
        suspects = [x for x in passages if is_suspect(x, heard.words, heard.flags, language)]
        if not any(map(foreign, suspects[:2])):  # What follows such a sentence is often lost too.
            return {}
        return {x: found for x in passages if (found := foreign(x))}

    def _passed_over(
        self, window: Window, heard: Hypothesis, language: str
    ) -> dict[Span, Hypothesis]:
        """Sentences that have some words, but twice as many when they are heard alone.

        Those that may be no speech get only a flag.
        """
        own, flagged = self._own(window), [Span(flag.start, flag.end) for flag in heard.flags]
        found: dict[Span, Hypothesis] = {}
        for passage in untouched(too_brief(heard.words, own), flagged):
            if not without(own, [passage]):
                continue
            alone = self._encode([_part(window, passage)])
            (again,) = self._try(alone, language)
            if saying_time(again.hypothesis.words, passage) > 2 * saying_time(heard.words, passage):
                is_sound = not again.doubt and self._is_speech(alone, language)
                lost = Hypothesis(flags=(Flag(MISSED, passage.start, passage.end),))
                found[passage] = again.hypothesis if is_sound else lost
        return found

    def _mended(self, window: Window, attempt: _Attempt, language: str) -> Hypothesis:
        return self._filled(window, self._repaired(window, attempt, language).hypothesis, language)

    def _filled(self, window: Window, heard: Hypothesis, language: str) -> Hypothesis:
        """Whisper may skip a sentence, or stop after one, however often it hears the same window.

        So what it missed is heard by itself, and then what it missed of that.
        """
        for flag in [each for each in heard.flags if each.kind == MISSED]:
            found = {hole: self._alone(hole, language) for hole in self._holes(window, flag)}
            if not (filled := [piece for hole in found if found[hole] for piece in hole.pieces]):
                continue
            left = (hull(hole.pieces) for hole in found if not found[hole])
            rest = Hypothesis(
                tuple(x for x in heard.words if not is_mostly(x.span, filled)),
                (
                    *(x for x in heard.flags if x != flag),
                    *(Flag(MISSED, x.start, x.end) for x in left),
                ),
            )
            heard = sum(filter(None, found.values()), rest)
        return heard.in_order()

    def _holes(self, window: Window, flag: Flag) -> list[Window]:
        """The missed speech, in windows that are each clearly shorter than this one."""
        inner = Span(
            flag.start + 2 * MARGIN, flag.end - 2 * MARGIN
        )  # Clear of the words beside it.
        hole = Window(within(window.pieces, widened(skipped(inner, self._own(window)), MARGIN)))
        if hole.duration < window.duration - _COUGH:
            return [hole] if hole.pieces else []
        is_long = hole.duration > _SHORTEST_TO_DIVIDE
        return pack(hole.pieces, self.samples, 0.7 * hole.duration) if is_long else []

    def _alone(self, hole: Window, language: str) -> Hypothesis | None:
        batch = self._encode([hole])
        if not self._is_speech(batch, language):
            return None
        (attempt,) = self._try(batch, language)
        if not attempt.only_missed:
            return None
        found = self._filled(hole, attempt.hypothesis, language)
        return found if found.words else None

    def _is_speech(self, alone: _Batch, language: str) -> bool:
        """Whisper would find words even in a cough."""
        is_long = total(self._own(alone.windows[0])) > _COUGH
        return is_long or self._clear_language(alone) == language

    def _in_other_language(self, window: Window, language: str, passage: Span) -> Hypothesis | None:
        if not self.whisper.is_multilingual:
            return None
        alone = self._encode([_part(window, passage)])
        if (spoken := self._clear_language(alone)) is None or spoken == language:
            return None
        flag = Flag("other_language", passage.start, passage.end)
        return self._try(alone, spoken)[0].hypothesis + Hypothesis(flags=(flag,))

    def _clear_language(self, alone: _Batch) -> str | None:
        chances = self.whisper.languages(alone.encoded[0]) if self.whisper.is_multilingual else {}
        return next((code for code, chance in chances.items() if chance >= _CLEAR), None)

    def _own(self, window: Window) -> Spans:
        return within(around(self.speech, hull(window.pieces)), window.pieces)

    def _language(self, batch: _Batch) -> str:
        votes: dict[str, float] = defaultdict(float)
        for encoded in batch.encoded:
            for code, probability in self.whisper.languages(encoded).items():
                votes[code] += probability
            if max(votes.values()) >= _SURE * sum(votes.values()):
                break
        return max(votes, key=votes.__getitem__)

    def _prompt(self, language: str) -> str:
        return PROMPTS.get(language, "") if self.verbatim else ""

    def _try(self, batch: _Batch, language: str) -> list[_Attempt]:
        """Decode with the prompt for fillers, and without it wherever it may have done harm."""
        prompt = self._prompt(language)
        attempts = self._decode(batch, language, prompt)
        for index, first in enumerate(attempts):
            if prompt and first.doubt:
                alone = _Batch([batch.windows[index]], [batch.encoded[index]])
                (plain,) = self._decode(alone, language, "")
                attempts[index] = _better(first, plain)
        return attempts

    def _repaired(self, window: Window, attempt: _Attempt, language: str) -> _Attempt:
        """If a window still has false words, hear it afresh: in halves, and with more silence."""
        was_retried = bool(self._prompt(language))
        if attempt.only_missed or attempt.doubt <= (_COUGH if was_retried else 0):
            return attempt
        halves = pack(window.pieces, self.samples, max(LEAST_INPUT, 0.7 * window.duration))
        again = self._try(self._encode(halves, LEAST_INPUT), language)
        hypothesis = sum((half.hypothesis for half in again), Hypothesis())
        return _better(attempt, _Attempt(hypothesis, sum(half.doubt for half in again)))

    def _decode(self, batch: _Batch, language: str, prompt: str) -> list[_Attempt]:
        longest = max(window.duration for window in batch.windows)
        limit = min(math.ceil(_TOKENS_A_SECOND * (longest + 2)), MOST_TOKENS)
        texts = self.whisper.decode(batch.encoded, language, prompt, limit)
        return [
            self._judged(
                window,
                self.whisper.align(encoded, language, prompt, text, window.duration + TAIL / 2),
                LEADS.get(language, 0.0),
                ran_on=len(text) >= limit,
            )
            for window, encoded, text in zip(batch.windows, batch.encoded, texts, strict=True)
        ]

    def _judged(
        self, window: Window, words: Sequence[TimedWord], lead: float, *, ran_on: bool
    ) -> _Attempt:
        # Whisper may write on into the silence that follows the window.
        words = [word for word in words if word.span.start < window.duration]
        speech = self._own(window)
        faults = find_faults(words, window.play(speech))
        # A loop that came to an end may be the speaker's own, so it is flagged but kept.
        surplus = set(chain(*crowds(words), *(loops(words) if ran_on else ())))
        kept = [unstretched(x, faults) for index, x in enumerate(words) if index not in surplus]
        flags = tuple(_flag_in_recording(fault, window) for fault in faults)
        doubt = sum(max(fault.end - fault.start, 1.0) for fault in faults)
        if ran_on:  # Even without a loop: some scripts take more tokens than a window allows.
            doubt += window.duration
        return _Attempt(
            Hypothesis(placed(kept, window, speech, lead), flags),
            doubt,
            not ran_on and all(each.kind == MISSED for each in faults),
        )


def _part(window: Window, passage: Span) -> Window:
    return Window(within(window.pieces, widened([passage], MARGIN)))


def _flag_in_recording(fault: Flag, window: Window) -> Flag:
    (around,) = widened([Span(fault.start, fault.end)], MARGIN)
    span = hull(window.locate(around))
    return Flag(fault.kind, span.start, span.end)


def _content(attempt: _Attempt) -> int:
    return sum(not may_be_filler(word.text) for word in attempt.hypothesis.words)


def _better(first: _Attempt, second: _Attempt) -> _Attempt:
    """The first, unless the second is clearly sounder. The first's fillers are not lost."""
    adds_nothing = _content(second) <= _content(first)
    if second.doubt > first.doubt - 0.5 or (first.only_missed and adds_nothing):
        return first
    if (
        not first.only_missed
    ):  # Fillers in a loop, or among invented words, may come from the prompt.
        return second
    words = with_fillers(second.hypothesis.words, first.hypothesis.words)
    return replace(second, hypothesis=replace(second.hypothesis, words=words))
