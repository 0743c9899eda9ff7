"""Between running text and its words, which keep their punctuation."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from pictale.text.script import simplified_words

_HAN, _KANA = "\u3400-\u9fff\uf900-\ufaff", "\u3040-\u30ff"
_WIDE = f"[{_HAN}{_KANA}\u3000-\u303f\uff00-\uffef]"
_SPACE_BY_WIDE = re.compile(f"(?<={_WIDE}) | (?={_WIDE})")
_CHARACTER = re.compile(f"[{_HAN}{_KANA}]")
_PHRASE = re.compile(f"([{_HAN}{_KANA}]+)")
_FORGOTTEN_SPACE = re.compile(
    r"(?:(?<=[,;?!…—，。？！、；：])|(?<=\.\.|--))(?=[^\W\d_])|(?<=[a-z]{2}\.)(?=[A-Z])"
)
_TYPESET = str.maketrans("‘’–‐‑", "''---", "\u200b\u200e\u200f\ufeff\u00ad")
_CLOSING = "\"'”»)）」』 "
_TERMINATOR = re.compile(rf"(?:(?<!\.)\.|[?!。．？！؟।])[{_CLOSING}]*$")
"""An ellipsis is a hesitation, and ends nothing."""
_TITLE = re.compile(r"\W*(?:mrs?|ms|dr|prof|sra?|dra|mme)\.", re.IGNORECASE)


def tidy(text: str) -> str:
    """The same text whatever editor it was typed in, which may have curled its punctuation."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_TYPESET).split())


def letters(text: str) -> str:
    """What is left of a text without its spacing, punctuation and letter case."""
    return "".join(filter(str.isalnum, text.casefold()))


def split(text: str) -> list[str]:
    """The words of a text. Punctuation that stands alone joins the word before it."""
    words: list[str] = []
    for token in _FORGOTTEN_SPACE.sub(" ", text).split():
        opening = ""
        for piece in _pieces(token):
            if letters(piece):
                words.append(opening + piece)
                opening = ""
            elif piece != token and token.startswith(piece) and not ends_sentence(piece):
                opening = piece
            elif words:
                words[-1] += piece
    return words


def join(words: Iterable[str]) -> str:
    """Running text, with no spaces around Chinese characters."""
    return _SPACE_BY_WIDE.sub("", " ".join(words))


def ends_sentence(word: str) -> bool:
    return bool(_TERMINATOR.search(word[-8:])) and not _TITLE.fullmatch(word)


def terminated(word: str) -> str:
    """With a full stop, unless it ends a sentence already."""
    if _TERMINATOR.search(word[-8:]):
        return word
    return word.rstrip(".,;:，、；： ") + ("。" if _CHARACTER.search(word) else ".")


def looks_chinese(text: str) -> bool:
    """Whether most of its letters are Chinese characters, with none of Japanese's kana."""
    characters = _CHARACTER.findall(text)
    return 2 * len(characters) > sum(map(str.isalpha, text)) and min(characters) >= "\u3400"


def mandarin_words(phrase: str) -> list[str]:
    """Of Chinese characters in either script."""
    import rjieba

    # Guessing at words that the dictionary lacks would glue fillers and fragments to others.
    sizes = map(len, rjieba.cut("".join(simplified_words(phrase)), hmm=False))
    pieces = (phrase[start:end] for start, end in pairwise([0, *accumulate(sizes)]))
    return list(filter(None, pieces))


def _pieces(token: str) -> Iterator[str]:
    """Japanese does not show where its words end, so there each character stands for one."""
    for index, part in enumerate(_PHRASE.split(token)):
        if index % 2:
            yield from mandarin_words(part) if min(part) >= "\u3400" else part
        elif part:
            closing = len(part) - len(part.lstrip(",.;:?!-…—，。？！、；：”）」』")) if index else 0
            yield from filter(None, (part[:closing], part[closing:]))
