"""What the participant's words show. NaN is what cannot be measured in their language."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from statistics import fmean

from pictale.extractors.markers import vocabulary
from pictale.extractors.markers.lexicons import LEXICONS, Lexicon
from pictale.extractors.tokens import is_unspaced_character, mandarin_syllables, sentences

TTR_WINDOW = 25
"""Short enough for a description of two or three sentences."""
COMMON_ZIPF = 6.0
"""Once in a thousand words: about a language's hundred most frequent."""
RARE_ZIPF = 4.0
"""Ten times in a million words."""
_LONGEST_REPEAT = 4


def ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else math.nan


def mean(values: Sequence[float]) -> float:
    return fmean(values) if values else math.nan


class Wording:
    """The participant's words, with the fillers set apart."""

    def __init__(self, text: str, language: str | None) -> None:
        self._language = language
        self._lexicon = LEXICONS.get(language)
        spoken = sentences(text, language)
        self._sentences = [[word for word in each if not self._is_filler(word)] for each in spoken]
        self.words = [word for sentence in self._sentences for word in sentence]
        self.fillers = sum(map(len, spoken)) - len(self.words)
        self._content = [self._bare(word) for word in self.words if not self._is_function(word)]

    @property
    def length(self) -> int:
        """What rates count: syllables in Mandarin, and words in any other language."""
        if self._language == "zh":
            return sum(map(mandarin_syllables, self.words))
        return len(self.words)

    def lemmas(self) -> tuple[str, ...]:
        """Those of the content words. A rare form of a function word shows itself only here."""
        lemmas = (vocabulary.lemma(word, self._language) for word in self._content)
        return tuple(lemma for lemma in lemmas if not self._is_function(lemma))

    def filler_rate(self) -> float:
        return self._rate(self.fillers) if self._lexicon else math.nan

    def repetition_rate(self) -> float:
        if not self._has_whole_words():
            return math.nan
        return self._rate(sum(map(_repetitions, self._sentences)))

    def restart_rate(self) -> float:
        if not vocabulary.has_word_frequencies(self._language):
            return math.nan
        pairs = (pair for sentence in self._sentences for pair in pairwise(sentence))
        return self._rate(sum(self._is_restart(*pair) for pair in pairs))

    def doubt_rate(self) -> float:
        if self._lexicon is None:
            return math.nan
        return self._rate(len(self._lexicon.doubt.findall(" ".join(self.words))))

    def moving_ttr(self) -> float:
        starts = range(len(self.words) - TTR_WINDOW + 1)
        return mean([len(set(self.words[i : i + TTR_WINDOW])) / TTR_WINDOW for i in starts])

    def word_length(self) -> float:
        if not self._has_whole_words():
            return math.nan
        return mean([sum(map(str.isalnum, word)) for word in self.words])

    def word_frequency(self) -> float:
        return mean(self._zipfs(self._content))

    def rare_word_share(self) -> float:
        return mean([zipf < RARE_ZIPF for zipf in self._zipfs(self._content)])

    def common_word_share(self) -> float:
        return mean([zipf >= COMMON_ZIPF for zipf in self._zipfs(self.words)])

    def share_of(self, word_class: Callable[[Lexicon], frozenset[str]]) -> float:
        if self._lexicon is None:
            return math.nan
        members = word_class(self._lexicon)
        return mean([self._bare(word) in members for word in self.words])

    def _rate(self, count: int) -> float:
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
        return self._lexicon.clitic.sub("", word) if self._lexicon else word

    def _is_filler(self, word: str) -> bool:
        return bool(self._lexicon and self._lexicon.filler.fullmatch(word))

    def _is_function(self, word: str) -> bool:
        if self._lexicon:
            return self._bare(word) in self._lexicon.function_words
        return vocabulary.zipf(word, self._language) >= COMMON_ZIPF

    def _is_restart(self, word: str, following: str) -> bool:
        # Function words open many others by chance, as in "the theatre".
        return word != following and following.startswith(word) and not self._is_function(word)


def _repetitions(words: Sequence[str]) -> int:
    """How often a word or a short phrase is said again at once."""
    count = at = 0
    while at < len(words):
        sizes = range(1, _LONGEST_REPEAT + 1)
        size = next((n for n in sizes if words[at : at + n] == words[at + n : at + 2 * n]), 0)
        count += size > 0
        at += size or 1
    return count
