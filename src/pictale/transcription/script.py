"""Brings Mandarin to one script, so that the script cannot stand in for the speaker."""

import functools
from collections.abc import Callable


def in_one_script(text: str, language: str | None) -> str:
    """Mandarin in Simplified characters. Any other language as it is."""
    return _simplifier()(text) if language == "zh" else text


@functools.cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert
