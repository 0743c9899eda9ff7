"""What the participant's words show. NaN is what cannot be measured in their language."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from statistics import fmean

from pictale.extractors.markers import vocabulary
from pictale.extractors.markers.lexicons import LEXICONS, Lexicon
from pictale.extractors.markers.repairs import find_repairs
from pictale.extractors.markers.utterances import utterances_of
from pictale.extractors.tokens import is_unspaced_character, mandarin_syllables
from pictale.records import Transcript
from pictale.text.fillers import has_fillers

TTR_WINDOW = 25
"""Short enough for a description of two or three sentences."""
COMMON_ZIPF = 6.0
"""Once in a thousand words: about a language's hundred most frequent."""
RARE_ZIPF = 4.0
"""Ten times in a million words."""


def ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else math.nan


def mean(values: Sequence[float]) -> float:
    return fmean(values) if values else math.nan


class Wording:
    """The participant's words, with the fillers set apart."""

    def __init__(self, transcript: Transcript) -> None:
        self._language = language = transcript.language
        self._lexicon = LEXICONS.get(language)
        self.knows_function_words = bool(self._lexicon) or vocabulary.has_word_frequencies(language)
        self.utterances = utterances_of(transcript)
        self.repairs = find_repairs(self.utterances, language)
        self.words = [token.text for each in self.utterances for token in each]
        self.fillers = sum(word.kind == "filler" for each in transcript.utterances for word in each)
        self.length = self.length_of(self.words)
        self.content = [self._bare(word) for word in self.words if not self.is_function(word)]

    def length_of(self, words: Iterable[str]) -> int:
        """What rates count: syllables in Mandarin, and words in any other language."""
        return sum(mandarin_syllables(word) if self._language == "zh" else 1 for word in words)

    def different_words(self, *, of_grammar: bool = False) -> float:
        if of_grammar and not self.knows_function_words:
            return math.nan
        fluent = {token.text for each in self.repairs.fluent for token in each}
        return sum(not of_grammar or self.is_function(word) for word in fluent)

    def lemmas(self) -> tuple[str, ...]:
        """Those of the content words. A rare form of a function word shows itself only here."""
        lemmas = (vocabulary.lemma(word, self._language) for word in self.content)
        return tuple(lemma for lemma in lemmas if not self.is_function(lemma))

    def filler_rate(self) -> float:
        return self.rate(self.fillers) if has_fillers(self._language) else math.nan

    def repetition_rate(self) -> float:
        if not self._has_whole_words():
            return math.nan
        return self.rate(self.repairs.repetitions)

    def revision_rate(self) -> float:
        return math.nan if self.repairs.revisions is None else self.rate(self.repairs.revisions)

    def restart_rate(self) -> float:
        if not vocabulary.has_word_frequencies(self._language):
            return math.nan
        marked = sum(token.is_fragment for each in self.utterances for token in each)
        pairs = (pair for each in self.utterances for pair in pairwise(each))
        unmarked = sum(self._is_restart(a.text, b.text) for a, b in pairs if not a.is_fragment)
        return self.rate(marked + unmarked)

    def doubt_rate(self) -> float:
        if self._lexicon is None:
            return math.nan
        return self.rate(len(self._lexicon.doubt.findall(" ".join(self.words))))

    def moving_ttr(self) -> float:
        starts = range(len(self.words) - TTR_WINDOW + 1)
        return mean([len(set(self.words[i : i + TTR_WINDOW])) / TTR_WINDOW for i in starts])

    def word_length(self) -> float:
        if not self._has_whole_words():
            return math.nan
        return mean([sum(map(str.isalnum, word)) for word in self.words])

    def word_frequency(self) -> float:
        return mean(self._zipfs(self.content))

    def rare_word_share(self) -> float:
        return mean([zipf < RARE_ZIPF for zipf in self._zipfs(self.content)])

    def common_word_share(self) -> float:
        return mean([zipf >= COMMON_ZIPF for zipf in self._zipfs(self.words)])

    def share_of(self, word_class: Callable[[Lexicon], frozenset[str]]) -> float:
        if self._lexicon is None:
            return math.nan
        members = word_class(self._lexicon)
        return mean([self._bare(word) in members for word in self.words])

    def rate(self, count: int) -> float:
        return 100 * ratio(count, self.length)

    def _zipfs(self, words: Iterable[str]) -> list[float]:
        """Without the unlisted words, which are more often fragments and typos than rare."""
        if not vocabulary.has_word_frequencies(self._language):
            return []
        zipfs = (vocabulary.zipf(word, self._language) for word in words)
        return [zipf for zipf in zipfs if not math.isnan(zipf)]

    def _has_whole_words(self) -> bool:
        characters = sum(map(is_unspaced_character, self.words))
        return self._language == "zh" or 2 * characters < len(self.words)

    def _bare(self, word: str) -> str:
        return self._lexicon.bare(word) if self._lexicon else word

    def is_function(self, word: str) -> bool:
        if self._lexicon:
            return self._bare(word) in self._lexicon.function_words
        return vocabulary.zipf(word, self._language) >= COMMON_ZIPF

    def _is_restart(self, word: str, following: str) -> bool:
        # Function words open many others by chance, as in "the theatre".
        return word != following and following.startswith(word) and not self.is_function(word)
