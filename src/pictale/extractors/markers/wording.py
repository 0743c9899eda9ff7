"""What the participant's words show. NaN is what cannot be measured in their language."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import fmean

from pictale.extractors.markers import vocabulary
from pictale.extractors.markers.lexicons import LEXICONS, Lexicon
from pictale.extractors.tokens import is_unspaced_character, mandarin_syllables, tokens
from pictale.records import Transcript, Word
from pictale.text.fillers import has_fillers
from pictale.text.numbers import spelt_out
from pictale.text.words import join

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

    def __init__(self, transcript: Transcript) -> None:
        self._language = language = transcript.language
        self._lexicon = LEXICONS.get(language)
        spoken = transcript.utterances
        self._coded = [list(_tokens(each, language)) for each in spoken]
        self._sentences = [[word for word, _ in each] for each in self._coded]
        self.words = [word for sentence in self._sentences for word in sentence]
        self.fillers = sum(word.kind == "filler" for each in spoken for word in each)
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
        return self._rate(self.fillers) if has_fillers(self._language) else math.nan

    def repetition_rate(self) -> float:
        if not self._has_whole_words():
            return math.nan
        return self._rate(sum(map(_repetitions, self._sentences)))

    def restart_rate(self) -> float:
        if not vocabulary.has_word_frequencies(self._language):
            return math.nan
        marked = sum(is_fragment for each in self._coded for _, is_fragment in each)
        pairs = (pair for each in self._coded for pair in pairwise(each))
        unmarked = sum(
            self._is_restart(a, b) for (a, is_fragment), (b, _) in pairs if not is_fragment
        )
        return self._rate(marked + unmarked)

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

    def _is_function(self, word: str) -> bool:
        if self._lexicon:
            return self._bare(word) in self._lexicon.function_words
        return vocabulary.zipf(word, self._language) >= COMMON_ZIPF

    def _is_restart(self, word: str, following: str) -> bool:
        # Function words open many others by chance, as in "the theatre".
        return word != following and following.startswith(word) and not self._is_function(word)


def _tokens(utterance: Sequence[Word], language: str | None) -> Iterator[tuple[str, bool]]:
    """Without the fillers, and each with whether it ends a fragment."""
    # Mandarin is segmented anew, but not across a filler, a fragment or a retracing.
    for (kind, *_), run in groupby(
        utterance, lambda x: (x.kind, x.retraced, x.kind == "word" or id(x))
    ):
        if kind != "filler":
            said = tokens(spelt_out(join(word.text for word in run), language), language)
            yield from ((x, kind == "fragment" and n == len(said)) for n, x in enumerate(said, 1))


def _repetitions(words: Sequence[str]) -> int:
    """How often a word or a short phrase is said again at once."""
    count = at = 0
    while at < len(words):
        sizes = range(1, _LONGEST_REPEAT + 1)
        size = next((n for n in sizes if words[at : at + n] == words[at + n : at + 2 * n]), 0)
        count += size > 0
        at += size or 1
    return count
