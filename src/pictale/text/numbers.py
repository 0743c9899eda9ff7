"""Numbers as they are spoken, so that "3" and "three" are the same speech."""

import re
from functools import partial

_NUMBER = re.compile(r"(\d{1,3}(?:,\d{3})+(?!\d)|\d{1,9})(\.\d{1,6})?(st|nd|rd|th)?")


def spelt_out(text: str, language: str | None) -> str:
    """A language whose numerals are not known gets English ones."""
    return _NUMBER.sub(partial(_spoken, language or "en"), text)


def _spoken(language: str, match: re.Match[str]) -> str:
    whole, decimals, ordinal = match.groups("")
    if language not in ("en", "zh", "yue") and len(decimals) == 4:  # 1.000 is a thousand.
        whole, decimals = whole + decimals[1:], ""
    number = float(whole.replace(",", "")[:12] + decimals)
    is_year = len(whole) == 4 and not decimals and 1100 <= number < 2100
    if language in ("zh", "yue"):
        import cn2an

        if is_year and match.string.startswith("年", match.end()):
            return str(cn2an.an2cn(int(number), "direct"))
        return str(cn2an.an2cn(number if decimals else int(number))) + ordinal
    from num2words import CONVERTER_CLASSES, num2words

    known = language if language in CONVERTER_CLASSES else "en"
    form = "cardinal" if known != "en" else "ordinal" if ordinal else "year" if is_year else None
    value = number if decimals and not ordinal else int(number)
    return f" {num2words(value, lang=known, to=form or 'cardinal')} "
