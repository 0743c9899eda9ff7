"""What public word lists say of a word: how frequent it is, and its dictionary form."""

import functools
import math
import re
import unicodedata
from collections.abc import Mapping

from pictale.languages import language_name

_WORDFREQ_CODES = {"no": "nb", "tl": "fil", "bs": "sh", "hr": "sh", "sr": "sh"}
_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
_LISTED_BY_MORPHEME = {"ja", "ko"}


def has_word_frequencies(language: str | None) -> bool:
    """Whether there is a list whose entries are words as we split them."""
    return language not in _LISTED_BY_MORPHEME and bool(_frequencies(language))


def zipf(word: str, language: str | None) -> float:
    """The log10 of a word's uses in a billion words. NaN if it is not listed."""
    frequencies = _frequencies(language)
    if language is None or not frequencies:
        return math.nan
    from wordfreq.preprocess import preprocess_text

    # wordfreq's own look-up would segment Mandarin again, with a cache in the temporary folder.
    entry = preprocess_text(word, language)  # type: ignore[arg-type]  # It takes codes too.
    return math.log10(frequencies.get(entry, math.nan)) + 9


def lemma(word: str, language: str | None) -> str:
    """Its dictionary form, or the word itself where there is no dictionary."""
    from simplemma import lemmatize
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SIMPLEMMA_CODES.get(language or "", language)
    return lemmatize(word, code).lower() if code in SUPPORTED_LANGUAGES else word


@functools.lru_cache(2**16)
def stem(word: str, language: str | None) -> str:
    """Snowball's, without accents. A dictionary takes "feeding" for a noun, and this does not."""
    import snowballstemmer

    name = language_name(language).lower() if language else ""
    cut = (
        snowballstemmer.stemmer(name).stemWord(word)
        if name in snowballstemmer.algorithms()
        else word
    )
    return unaccented(cut)


def unaccented(word: str) -> str:
    """As it is typed in haste. Only the marks of Latin and Greek letters are dropped."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.casefold())).replace(
        "œ", "oe"
    )


@functools.cache
def _frequencies(language: str | None) -> Mapping[str, float]:
    import wordfreq

    # Asked for a language that it lacks, wordfreq would answer with a neighbour's list.
    code = _WORDFREQ_CODES.get(language or "", language)
    return wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}
