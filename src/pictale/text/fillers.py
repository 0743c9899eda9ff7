"""The sounds with which each language fills a pause. Written by a model, and not validated."""

import re

_FILLERS = {
    "en": re.compile(r"u+h+m*|u+m+|e+r+m*|[ae]+h+|m*h+m+|mm+"),
    "zh": re.compile(r"[嗯呃额額唔欸诶誒]+|u+h+m*|u+m+|e+m+"),
    "pt": re.compile(r"[aeéã]+h+[mn]*|éé+|ãn?|h[uã]+[mn]+|u+h+u*m*|m*h+m+|mm+"),
    "es": re.compile(r"[ae]+h+m*|e+m+|ee+|h?u+m+|m*h+m+|mm+"),
    "el": re.compile(r"ε+μ*|αα+|χ+μ+|μμ+"),
    "fr": re.compile(r"h?e+u+h+m*|h+e+u+m*|h[eu]+m+|m*h+m+|mm+"),
    "de": re.compile(r"[äö]+h+m*|ä+m*|e+h+m+|m*h+m+|mm+"),
}
_NASAL = re.compile(r"(?:[mnμã]|嗯|唔)\W*$")
_PART = re.compile(r"[^\W_]+")


def has_fillers(language: str | None) -> bool:
    """Whether its fillers are known."""
    return language in _FILLERS


def is_filler(word: str, language: str | None) -> bool:
    """It depends on the language: "um" is an article in Portuguese."""
    pattern, parts = _FILLERS.get(language or ""), _PART.findall(word.lower())
    return pattern is not None and bool(parts) and all(map(pattern.fullmatch, parts))


def is_nasal(filler: str) -> bool:
    """Whether it is of the kind of "um", and not of "uh"."""
    return _NASAL.search(filler.lower()) is not None


def may_be_filler(word: str) -> bool:
    """Whether it is one in any language."""
    return any(is_filler(word, language) for language in _FILLERS)
