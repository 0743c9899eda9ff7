"""Between CHAT's coded words and the words as they were spoken."""

import re
import unicodedata
from collections.abc import Iterator

from pictale.io.transcripts.notation import PAUSE, RETRACING, decoded
from pictale.records import Speaker, Word
from pictale.text.numbers import spelt_out
from pictale.text.words import letters, split, tidy

_REPEATED = re.compile(r"(<[^<>]*>|(?<!\S)[^\s<>\[\]]+) *\[x ?(\d\d?)\]")
"""`no [x 3]` stands for "no no no"."""
_UNSPOKEN = re.compile(r"&[=*{}].*|0(?:[*=]?[^\W\d].*)?|xxx?|yyy?|www", re.IGNORECASE)
"""Events, another speaker's aside, omitted words, and speech that was not transcribed."""
_MARKS = ".?!,。？！，"
_NOT_IN_WORD = re.compile(r"[ːˈˌ⁰¹²³⁴-⁹]|(?<!\d)[:,]|[:,](?!\d)")
_CODES = re.compile(rf"(?!{RETRACING})\[[^\[\]]*\]|\x15[^\x15]*\x15|[‹›〔〕]")
_TOKEN = re.compile(rf"{RETRACING}|{PAUSE}|\+<|[<>]|[^\s<>]+")
_LONGEST_WORD = 4
"""More Chinese characters than this without a space are a phrase."""


def spoken(tier: str, speaker: Speaker) -> list[Word]:
    """The words of a main tier: fillers, fragments and repetitions stay, and other codes go."""
    tier = re.sub(r"[⌈⌉⌊⌋]\d?", "", tier)  # Overlaps are numbered, even inside a word.
    tier = _REPEATED.sub(lambda x: " [/] ".join([x[1]] * int(x[2])), tier)
    tokens = _TOKEN.findall(_CODES.sub(" ", tidy(tier).replace("[", " [")))
    return decoded((each for token in tokens for each in _plain(token)), speaker)


def coded(word: Word, language: str | None) -> str:
    """A word as the main tier takes it: without punctuation, and with numbers spelt out."""
    apart = re.sub(r"[\s.,:;/&=…—]", "_", spelt_out(tidy(word.text), language))
    bare = "_".join(_letters(apart).split())
    if bare and word.kind != "word":
        return f"&{'-' if word.kind == 'filler' else '+'}{bare}"
    return f"{bare}@n" if _UNSPOKEN.fullmatch(bare) else bare


def _plain(token: str) -> Iterator[str]:
    """A token as any typed text would have it."""
    if re.fullmatch(rf"{RETRACING}|{PAUSE}|[<>]", token):
        yield token
        return
    if not token.startswith("+") and letters(token):
        word = _uncoded(token)
        if sum(character >= "\u3040" for character in word) > _LONGEST_WORD:
            yield from split(token)
            return
        yield token[:2] + word if word and token.startswith(("&-", "&+")) else word
    if token[-1] in _MARKS:
        yield token[-1]


def _uncoded(token: str) -> str:
    if _UNSPOKEN.fullmatch(token.lstrip('“"')):
        return ""
    word, marker, _ = token.partition("@")
    words = _letters(word.partition("$")[0].replace("↫", "-"))
    return "" if not marker and _UNSPOKEN.fullmatch(words) else words


def _letters(word: str) -> str:
    """Without prosodic marks and the brackets of `(be)cause`, and with compounds taken apart."""
    kept = "".join(
        " " if character in "+_" else character
        for character in word
        if unicodedata.category(character)[0] in "LMN" or character in "+_'-·.,:"
    )
    parts = (part.strip("-.·") for part in _NOT_IN_WORD.sub("", kept).split())
    return " ".join(filter(letters, parts))
