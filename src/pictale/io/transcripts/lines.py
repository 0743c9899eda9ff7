"""Typed lines, without the bullets, numbers and time stamps that stand around their text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pictale.io.transcripts.speakers import role_of
from pictale.spans import Span
from pictale.text.words import ends_sentence, tidy

_DATE = r"\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4},?[ T]"
_CLOCK = r"(?:\d{1,2}:\d\d?:\d\d?(?:[:;]\d\d)?|\d{1,3}:\d\d)(?:[.,-]\d{1,3})?(?: ?[ap]m\b)?"
STAMP = rf"[\[(#<]{{0,2}}(?:{_DATE})?{_CLOCK}(?:\s*(?:-+>?|—|to)\s*{_CLOCK})?[\])#>]{{0,2}}"
_DECIMAL = r"\d{1,5}[.,]\d{1,6}s?"
_SECONDS = rf"[\[(]?{_DECIMAL}(?:(?: ?-+>? ?|\t|(?<=[.,]\d\d) |(?<=\.\d\d\d) ){_DECIMAL})+[\])]?"
TIMES = rf"(?>(?:{STAMP}|{_SECONDS}|\d+\.\d+(?=\t))\s*)+"
_OPENING_TIMES = re.compile(rf"({TIMES})(?:[-—:]\s+)?", re.IGNORECASE)
_STAMP_IN_SPEECH = re.compile(
    rf"#{_CLOCK}#|(?<![\d:])\d\d?:\d\d:\d\d(?:[.,]\d+)?|(?<=[.?!。？！])\s*{_CLOCK}$"
)
_NUMBER = re.compile(r"\(?(\d{1,4})(?:[.)、]\s*(?!\d)|[.):]?\s+|$)")
_MARKUP = re.compile(r"^(?:[-•·>#]+\s+|>>|\*(?=\w))|\*\*|__|(?<=\])\((?i:https?):[^()\s]*\)|^```.*")
_WIDE_LETTERS = re.compile(r"[０-９Ａ-Ｚａ-ｚ]+")
_BEFORE_COLON = re.compile(r"([^:：]{1,30})[:：]")


@dataclass(frozen=True)
class Line:
    """A line of a file, with its label and its time stamps set apart. It may be blank."""

    number: int
    text: str
    name: str | None = None
    span: Span | None = None
    """Only if it has both a start and an end, to less than a second."""
    whole: str = ""
    """With its label."""


def bare(lines: Sequence[Line]) -> list[Line]:
    """With a tab between cells, and nothing before the label or the speech."""
    return list(unstamped(list(_unnumbered([replace(x, text=_plain(x.text)) for x in lines]))))


def unstamped(lines: Sequence[Line]) -> Iterator[Line]:
    are_many = sum(bool(_OPENING_TIMES.match(line.text)) for line in lines) > 1
    return (without_opening_times(line, is_sure=are_many) for line in lines)


def without_opening_times(line: Line, *, is_sure: bool) -> Line:
    """Someone may say "10:30", but not "0:05" or "[10:30]"."""
    if (match := _OPENING_TIMES.match(line.text)) is None:
        return line
    rest = replace(line, text=line.text[match.end() :], span=line.span or span_in(match[1]))
    may_be_said = rest.text and re.fullmatch(r"(?i)[1-9]\d?:\d\d(?: ?[ap]m)?\s*", match[1])
    return line if may_be_said and not (is_sure or _opens_with_role(rest)) else rest


def without_stamps(speech: str) -> str:
    return _STAMP_IN_SPEECH.sub(" ", speech).strip()


def span_in(times: str) -> Span | None:
    """Stamps in whole seconds are too rough to time speech, and are often the time of day."""
    found = re.findall(r"(?:\d+:)+\d+[.,]\d+", times) or re.findall(r"\d+[.,]\d+", times)
    seconds = list(map(seconds_at, found[:2]))
    return Span(*seconds) if len(seconds) == 2 and seconds[0] < seconds[1] else None


def seconds_at(clock: str) -> float:
    """Of a time stamp such as `01:02.500`."""
    fields = clock.replace(",", ".").split(":")[::-1]
    return round(sum(float(field) * 60.0**place for place, field in enumerate(fields)), 3)


def is_finished(text: str) -> bool:
    """Whether it ends a sentence, whatever remark or code comes after."""
    return ends_sentence(re.sub(r"(?:[\s>]|\[[^\[\]]*\]|\([^()]*\))+$", "", text[-80:]))


def _plain(text: str) -> str:
    """Columns are also lined up with spaces or bars."""
    narrow = _WIDE_LETTERS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    cells = filter(None, map(tidy, re.split(r"[\t|]|\s{3,}", narrow)))
    return _MARKUP.sub("", "\t".join(cells)).strip()


def _unnumbered(lines: Sequence[Line]) -> Iterator[Line]:
    """A number opens a line as speech too, unless they count up or a label follows."""
    matches = [_NUMBER.match(line.text) for line in lines]
    numbers = [int(match[1]) for match in matches if match]
    count_up = 2 * sum(b == a + 1 for a, b in pairwise(numbers)) >= max(len(numbers), 2)
    for line, match in zip(lines, matches, strict=True):
        rest = replace(line, text=line.text[match.end() :]) if match else line
        yield rest if match and (count_up or _opens_with_role(rest)) else line


def _opens_with_role(line: Line) -> bool:
    match = _BEFORE_COLON.match(line.text)
    return bool(match and role_of(match[1]))
