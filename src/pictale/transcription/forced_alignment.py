"""Forced alignment: finds when words that are already known were said.

Whisper hears only a window at a time, so the words are first shared out among the windows, by
where in them each window's opening is found. In a window they are aligned letter by letter, which
is more exact than by Whisper's usual tokens.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from pictale.arrays import Floats
from pictale.audio import Samples
from pictale.spans import Span, Spans, hull, within
from pictale.text.numbers import spelt_out
from pictale.text.script import simplified
from pictale.text.words import letters
from pictale.transcription.alignment import LEADS
from pictale.transcription.decoding import LEAST_INPUT, TAIL
from pictale.transcription.fillers import PROMPTS
from pictale.transcription.rooms import Untimed, evenly, settled, spread
from pictale.transcription.whisper import Encoded, Tokens, Whisper
from pictale.transcription.windows import MARGIN, Window, speech_windows

_LONGEST_WINDOW = 20.0
"""Seconds. The letters of more speech than this would not fit in the decoder."""
_MOST_TOKENS, _OPENING_TOKENS = 440, 20
_PACE = 0.2
"""How much an even pace counts against a likeness. It decides where an opening is not found."""
_SHORTEST_LAG, _LONGEST_LAG = 0.05, 0.12
"""Seconds. Attention reaches a word's first letter this long after the word has begun."""


@dataclass(frozen=True)
class Alignment:
    spans: Spans
    likeness: float = 1.0
    """From 0 to 1, how much the words resemble what Whisper hears."""


@dataclass(frozen=True)
class Aligner:
    whisper: Whisper
    samples: Samples
    language: str

    def align(self, words: Sequence[Untimed], speech: Spans) -> Alignment:
        """`speech` is that of whoever says the words. Times count from the first sample."""
        heard = within(speech, (word.room for word in words))
        windows = speech_windows(heard, self.samples, _LONGEST_WINDOW)
        if not windows:
            return Alignment(spread(words, speech), 0.0)
        encodings, openings = zip(*self.whisper.threads.map(self._hear, windows), strict=True)
        said = [self._letters(word.text) for word in words]
        likeness = _likeness(openings, said)
        edges = [*_firsts(likeness, windows, words, said), len(words)]

        @functools.cache
        def times(index: int, first: int, stop: int) -> list[Span]:
            return self._times(windows[index], encodings[index], said[first:stop])

        places = range(len(windows))
        list(self.whisper.threads.map(times, places, edges, edges[1:]))
        spans: list[Span] = []
        for index, window in enumerate(windows):
            found = times(index, len(spans), edges[index + 1])
            # Whisper may skip the start of the next window, whose words then pile up at this end.
            surplus = sum(x.start > window.pieces[-1].end - MARGIN for x in found)
            spans += found[:-surplus] if surplus and index + 1 in places else found
        fits = [likeness[n, edges[n] : edges[n + 1] + 1].max() for n in places]
        fit = np.average(fits, weights=[window.duration for window in windows])
        return Alignment(settled(words, spans, speech), float(fit))

    def _letters(self, text: str) -> str:
        spoken = spelt_out(text, self.language)
        return letters(simplified(spoken) if self.language == "zh" else spoken)

    def _hear(self, window: Window) -> tuple[Encoded, str]:
        seconds = max(LEAST_INPUT, window.duration + TAIL)
        (encoded,) = self.whisper.encode([window.sound(self.samples)], seconds)
        prompt = PROMPTS.get(self.language, "")
        (tokens,) = self.whisper.decode([encoded], self.language, prompt, _OPENING_TOKENS)
        return encoded.astype(np.float16), self._letters(self.whisper.text(tokens))

    def _times(self, window: Window, encoded: Encoded, said: Sequence[str]) -> list[Span]:
        def onsets(parts: Sequence[Tokens]) -> list[float]:
            seconds = window.duration + TAIL / 2
            return self.whisper.onsets(
                encoded.astype(np.float32), self.language, "", parts, seconds
            )

        tokens, space = self.whisper.tokens, "" if self.language == "zh" else " "
        spelt = [part for word in said for part in (tokens(space), [*chain(*map(tokens, word))])]
        usual = [tokens(space + word) for word in said]
        if not said or sum(map(len, usual)) > _MOST_TOKENS:  # No one speaks so fast.
            return evenly(said, hull(window.pieces))
        if space and sum(map(len, spelt)) <= _MOST_TOKENS:
            *times, end = onsets(spelt)
            spaces, firsts = np.reshape(times, (-1, 2)).T
            edges = [*spaces.clip(firsts - _LONGEST_LAG, firsts - _SHORTEST_LAG).tolist(), end]
        else:
            edges = [time + LEADS.get(self.language, 0.0) for time in onsets(usual)]
        return [Span(*pair) for pair in pairwise(map(window.time, edges))]


def _likeness(openings: Sequence[str], said: Sequence[str]) -> Floats:
    """Windows × words and the end: how like each opening the text is that begins at each word."""
    text, starts = "".join(said), list(accumulate(map(len, said), initial=0))
    rows = (
        process.cdist(
            [opening],
            [text[start : start + len(opening)] for start in starts],
            scorer=Indel.normalized_similarity,
        )[0]
        * bool(opening)
        for opening in openings
    )
    return np.array(list(rows))


def _firsts(
    likeness: Floats, windows: Sequence[Window], words: Sequence[Untimed], said: Sequence[str]
) -> list[int]:
    """Each window's first word: the best way through `likeness` that never goes back (Viterbi)."""
    written = np.cumsum([0, *map(len, said)]) / max(sum(map(len, said)), 1)
    elapsed = np.cumsum([0, *(window.duration for window in windows)])
    starts, ends = np.array([(word.room.start, word.room.end) for word in words]).T
    totals = [np.where(np.arange(len(written)) == 0, 0.0, -np.inf)]
    for index, window in enumerate(windows[1:], start=1):
        # A window cannot open with a word whose room is over, nor after one whose room is to come.
        now = window.pieces[0].start + 2 * MARGIN
        misplaced = np.append(ends <= now, False) | np.append(False, starts >= now - MARGIN)
        gain = likeness[index] - _PACE * abs(written - elapsed[index] / elapsed[-1]) - 2 * misplaced
        totals.append(np.maximum.accumulate(totals[-1]) + gain)
    firsts = [len(words)]
    for total in reversed(totals):
        firsts.append(int(np.argmax(total[: firsts[-1] + 1])))
    return firsts[:0:-1]
