"""Between CHAT's coded words and the words as they were spoken."""

import re
import unicodedata

from pictale.io.transcripts import prose

_REPEATED = re.compile(r"(<[^<>]*>|(?<!\S)[^\s<>\[\]]+) *\[x ?(\d\d?)\]")
"""`no [x 3]` stands for "no no no"."""
_CODES = re.compile(r"\[[^\[\]]*\]|\x15[^\x15]*\x15|\([\d.:]+\)|[<>‹›〔〕]")
_UNSPOKEN = re.compile(r"&[=*{}].*|0(?:[*=]?[^\W\d].*)?|xxx?|yyy?|www", re.IGNORECASE)
"""Events, another speaker's aside, omitted words, and speech that was not transcribed."""
_MARKS = ".?!,。？！，"
_NOT_IN_WORD = re.compile(r"[ːˈˌ⁰¹²³⁴-⁹]|(?<!\d)[:,]|[:,](?!\d)")
_FILLERS = {"uh", "um", "er", "erm", "uhm", "嗯", "呃"}


def spoken(tier: str) -> str:
    """The text of a main tier: fillers, fragments and repetitions stay, and the codes go."""
    tier = re.sub(r"[⌈⌉⌊⌋]\d?", "", tier)  # Overlaps are numbered, even inside a word.
    tier = _REPEATED.sub(lambda match: f" {match[1]} " * int(match[2]), tier)
    said: list[str] = []
    for token in _CODES.sub(" ", prose.tidy(tier)).split():
        if not token.startswith("+") and (words := _uncoded(token)):
            said.append(words)
        if token[-1] in _MARKS and said and said[-1][-1] not in _MARKS:
            said[-1] += token[-1]
    return " ".join(said)


def words_of(text: str) -> list[str]:
    """The words of what `spoken` gives, without its punctuation."""
    return [word.rstrip(_MARKS) for word in prose.split(text)]


def coded(word: str) -> str:
    """A word as the main tier takes it, which is without punctuation."""
    bare = "_".join(_letters(prose.tidy(word)).split())
    if bare.lower() in _FILLERS:
        return f"&-{bare}"
    return f"{bare}@n" if _UNSPOKEN.fullmatch(bare) else bare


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
    return " ".join(filter(prose.is_word, parts))
