"""From running text to words and syllables, and how many people use each word."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import regex

from pictale.text.script import simplified
from pictale.text.words import mandarin_words

FEWEST_SPEAKERS = 5
"""A word that fewer people used could identify them, so it never enters a model."""
LIBRARIES = ("rjieba", "opencc")

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_CHARACTER = regex.compile(rf"[{_UNSPACED}&&[\p{{L}}\p{{Nl}}]]\p{{M}}*", regex.V1)
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]\p{{M}}*"
_WORD = rf"(?:{_LETTER})+(?:'(?:{_LETTER})+)*"
_TOKEN = regex.compile(rf"{_CHARACTER.pattern}|{_WORD}", regex.V1)
_MANDARIN_PHRASE = regex.compile(rf"(\p{{Han}}[\p{{Han}}\s]*)|({_WORD})", regex.V1)
_MANDARIN_SYLLABLE = regex.compile(r"\p{Han}|\d|[aeiouy]+")


def tokens(text: str, language: str | None) -> tuple[str, ...]:
    """The words as they were spoken, in lower case and without punctuation.

    Mandarin is segmented into words. In any other text that is written without spaces, each
    character stands for one.
    """
    text = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    if language != "zh":
        # To let other threads run during so short a search costs more than the search.
        return tuple(_TOKEN.findall(text, concurrent=False))
    words: list[str] = []
    for phrase, foreign in _MANDARIN_PHRASE.findall(simplified(text)):
        # Transcribers' spaces follow no one standard.
        words += mandarin_words("".join(phrase.split())) if phrase else [foreign]
    return tuple(words)


def mandarin_syllables(word: str) -> int:
    """One a character or a digit. A foreign word has one for each run of vowels."""
    return max(1, len(_MANDARIN_SYLLABLE.findall(word)))


def is_unspaced_character(token: str) -> bool:
    """Whether it is one character of a script that does not show where its words end."""
    return not token.isascii() and _CHARACTER.fullmatch(token) is not None


def count_speakers(
    said: Iterable[Sequence[str]], people: Iterable[int]
) -> tuple[dict[str, int], int]:
    """How many people used each word that may be kept, commonest first, and how many there are."""
    used: dict[int, set[str]] = defaultdict(set)
    for person, words in zip(people, said, strict=True):
        used[person].update(words)
    counts = Counter(word for words in used.values() for word in words)
    kept = sorted((-count, word) for word, count in counts.items() if count >= FEWEST_SPEAKERS)
    return {word: -count for count, word in kept}, len(used)
