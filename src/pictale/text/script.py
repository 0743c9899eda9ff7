"""Brings Mandarin to one script, so that the script cannot stand in for the speaker."""

import functools
import re
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

_PARTICLE = re.compile("(?<![显土名原巨编专卓昭论合])著(?![名作称述者])")
"""Taiwan writes the particle 着 as 著, which Simplified keeps for "to write" and "notable"."""


def simplified(text: str) -> str:
    """In Simplified characters."""
    return _PARTICLE.sub("着", _converter()(text))


def simplified_words(words: Sequence[str]) -> list[str]:
    """Each in Simplified characters, as its neighbours decide them."""
    whole, ends = simplified("".join(words)), [0, *accumulate(map(len, words))]
    if len(whole) != ends[-1]:
        return [simplified(word) for word in words]
    return [whole[start:end] for start, end in pairwise(ends)]


@functools.cache
def _converter() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert
