"""Finds the speakers' labels in typed lines: what recurs at their start, and how it is set off."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pictale.io.transcripts.notation import NOISE
from pictale.io.transcripts.speakers import is_named, is_role, role_of
from pictale.records import Recording
from pictale.spans import Span
from pictale.text.fillers import may_be_filler
from pictale.text.words import letters, split

_CLOCK = r"(?:\d{1,2}:)?\d{1,3}:\d\d(?:[.,-]\d{1,3})?(?: ?[ap]m\b)?"
_STAMP = rf"[\[(#<]?{_CLOCK}(?:\s*(?:-+>?|—|to)\s*{_CLOCK})?[\])#>]?"
_DECIMAL = r"\d{1,5}[.,]\d{1,6}s?"
_SECONDS = rf"\[?{_DECIMAL}(?:(?: ?-+>? ?|\t|(?<=[.,]\d\d) |(?<=\.\d\d\d) ){_DECIMAL})+\]?"
_TIMES = rf"(?:(?:{_STAMP}|{_SECONDS}|\d+\.\d+(?=\t))\s*)+"
_OPENING_TIMES = re.compile(rf"({_TIMES})(?:[-—:]\s+)?", re.IGNORECASE)
_STAMP_IN_SPEECH = re.compile(
    rf"#{_CLOCK}#|(?<![\d:])\d\d?:\d\d:\d\d(?:[.,]\d+)?|(?<=[.?!。？！])\s*{_CLOCK}$"
)
_NUMBER = re.compile(r"\(?(\d{1,4})(?:[.)]\s*(?!\d)|[.):、]?\s+|$)")
_BULLET = re.compile(r"^(?:[-•·>#]+\s+|>>|\*(?=\w))|\*\*|__")

_TITLE = r"(?:dra?|mrs?|ms|prof|sra?|[^\W\d_])\. ?"
_WORDS = (
    rf"(?:{_TITLE}){{0,3}}[^\W_][\w'#/-]{{0,24}}(?: [\w#][\w'#/-]{{0,24}}){{0,3}}?\.?"
    r"(?: ?\([^\W\d][^()]{0,24}\))?"
)
_NAME = rf"(?P<name>{_WORDS})"
_WHEN = rf"(?:[\s,@-]*(?P<times>{_TIMES}))"
_STYLES = {
    name: re.compile(rf"{pattern}\s*(?P<text>.*)", re.IGNORECASE)
    for name, pattern in {
        "bracket": rf"[\[(<{{【（]\s*{_NAME}{_WHEN}?\s*[:：]?[\])>}}】）]\s*[:：-]?",
        "colon": rf"{_NAME}{_WHEN}?\s*(?:\[[^\[\]]*\]\s*)?(?:：|(?<!\d):|:(?!\d))",
        "time": rf"{_NAME}\s(?=\s*[\[(]?\d){_WHEN}(?:[-—]\s)?",
        "tab": rf"{_NAME}\t",
        "dash": rf"{_NAME}(?:\s+-+\s|\s*(?:—+|--+)|\s*-+>)",
        "line": rf"{_NAME}(?<!\.)(?:\s*-)?$",
        "other": r"(?P<name>[^\W\d_]+(?: ?\d+)?)(?:\s*[-;,.)>=；]|\s)",
    }.items()
}
_INSIDE = re.compile(
    rf"(?:(?<=[.?!…\"”\])])\s+|(?<=[。？！]))(?:{_STAMP}\s*)?"
    rf"(?:\[{_NAME}\]|(?P<plain>{_WORDS}) ?[:：])",
    re.IGNORECASE,
)
"""A label after a sentence."""
_WORD_AND_COLON = re.compile(r"\s(\w{2,20}) ?[:：]")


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


def labelled(lines: Sequence[Line], recording: Recording) -> list[Line]:
    """The lines without their numbers and time stamps, and with the names of their speakers."""
    bare = list(_unnumbered([replace(x, text=_BULLET.sub("", x.text).strip()) for x in lines]))
    bare = _divided(list(_unstamped(bare)))
    found = [{} if line.name else dict(_readings(line)) for line in bare]
    spoken = sum(bool(letters(line.text)) for line in bare)
    by_style = defaultdict(list)
    for readings in found:
        for style, line in readings.items():
            by_style[style].append(line.name or "")
    names = {style: _speakers(style, each, spoken, recording) for style, each in by_style.items()}
    known = set().union(*names.values())

    def settled(line: Line, readings: dict[str, Line]) -> Line:
        for style, reading in readings.items():
            name = reading.name or ""
            is_slip = letters(name) in known and _is_distinct(name, style)
            if letters(name) in names[style] or is_slip:
                return reading
        return line

    return [
        replace(each, text=_STAMP_IN_SPEECH.sub(" ", each.text).strip(), whole=line.text)
        for line, readings in zip(bare, found, strict=True)
        for each in [settled(line, readings)]
    ]


def seconds_at(clock: str) -> float:
    """Of a time stamp such as `01:02.500`."""
    fields = clock.replace(",", ".").split(":")[::-1]
    return round(sum(float(field) * 60.0**place for place, field in enumerate(fields)), 3)


def _readings(line: Line) -> Iterator[tuple[str, Line]]:
    """The label that a line would have in each style."""
    for style, pattern in _STYLES.items():
        if match := pattern.fullmatch(line.text):
            name, text, times = match["name"], match["text"], match.groupdict().get("times") or ""
            # A table may give the name twice, as the tier and as its speaker.
            text = re.sub(rf"^{re.escape(name)}\t\s*", "", text)
            opening = _OPENING_TIMES.match(text)
            if opening and (style in ("tab", "bracket") or _is_surely_stamp(opening[1], text)):
                times, text = times + opening[1], text[opening.end() :]
            if len(split(name)) <= 4 and not may_be_filler(name):
                yield style, Line(line.number, text, name, line.span or _span(times))


def _speakers(style: str, names: Sequence[str], lines: int, recording: Recording) -> set[str]:
    """Those of the names, as letters, that are labels: none unless the style is the file's."""
    if style == "bracket":
        names = [name for name in names if not NOISE.search(name)]
    counts = Counter(map(letters, names))
    roles = {x for x in names if is_role(x) or is_named(x, recording)}
    recurring = {x for x in names if counts[letters(x)] > 1 and not x.isdigit()}
    numbered = set(filter(_is_numbered, names))
    is_dialogue = len({role_of(x) for x in roles}) > 1
    alternates = _alternate([letters(x) for x in names if x in recurring])
    is_usual = 2 * len(names) > lines
    if style == "other":
        distinct = {x for x in roles if is_dialogue and _is_distinct(x, "dash")}
        return set(map(letters, distinct | numbered))
    is_sure = is_dialogue or numbered or any(_is_distinct(x, style) for x in roles)
    if style == "line":
        # In a list of single words, or in short lines of speech, any line may recur.
        is_label = is_sure or (alternates and 3 * len(names) <= 2 * lines)
        return set(map(letters, roles | recurring | numbered)) if is_label else set()
    is_throughout = is_usual and len(names) > 1 and (style != "dash" or len(counts) > 1)
    if not (is_sure or alternates or is_throughout):
        return set()
    is_cased = not all(name.islower() for name in names)
    once = (x for x in names if style in ("colon", "tab", "time") or len(names) == lines)
    plain = {
        x
        for x in once
        if _looks_like_name(x) or (len(names) == lines and not (is_cased and x[0].islower()))
    }
    return set(map(letters, roles | recurring | numbered | plain | {*filter(role_of, names)}))


def _is_numbered(name: str) -> bool:
    return bool(re.fullmatch(r"(speaker|spk|s|说话人|說話人|发言人|發言人)\d+", letters(name)))


def _alternate(names: Sequence[str]) -> bool:
    return sum(one != other for one, other in pairwise(names)) >= 2


def _is_distinct(name: str, style: str) -> bool:
    """Whether speech would hardly open so by chance, as it may with "I - I" or "doctor"."""
    if style in ("colon", "tab", "bracket", "time"):
        return True
    is_long = len(letters(name)) > 4 or not name.isascii()
    is_chance = letters(name) in ("doctor", "other", "nurse", "patient", "医生", "病人")
    return (is_long and not is_chance and role_of(name) != "companion") or (
        style != "other" and name.isupper() and len(name) > 1
    )


def _looks_like_name(name: str) -> bool:
    parts = name.split()
    return len(split(name)) == 1 or (len(parts) > 1 and not any(x[0].islower() for x in parts))


def _unnumbered(lines: Sequence[Line]) -> Iterator[Line]:
    """A number opens a line as speech too, unless they count up or a label follows."""
    matches = [_NUMBER.match(line.text) for line in lines]
    numbers = [int(match[1]) for match in matches if match]
    count_up = 2 * sum(b == a + 1 for a, b in pairwise(numbers)) >= max(len(numbers), 2)
    for line, match in zip(lines, matches, strict=True):
        rest = replace(line, text=line.text[match.end() :]) if match else line
        is_furniture = match and (count_up or _opens_with_role(rest))
        yield rest if is_furniture else line


def _unstamped(lines: Sequence[Line]) -> Iterator[Line]:
    matches = [_OPENING_TIMES.match(line.text) for line in lines]
    are_many = sum(map(bool, matches)) > 1
    for line, match in zip(lines, matches, strict=True):
        if match is None:
            yield line
            continue
        rest = replace(line, text=line.text[match.end() :], span=line.span or _span(match[1]))
        is_stamp = are_many or _is_surely_stamp(match[1], line.text) or _opens_with_role(rest)
        yield rest if is_stamp else line


def _is_surely_stamp(times: str, text: str) -> bool:
    """Someone may say "10:30", but not "0:05" or "[10:30]"."""
    return times.strip() == text or not re.fullmatch(r"(?i)[1-9]\d?:\d\d(?: ?[ap]m)?\s*", times)


def _opens_with_role(line: Line) -> bool:
    return any(style == "colon" and role_of(x.name or "") for style, x in _readings(line))


def _span(times: str) -> Span | None:
    """Stamps in whole seconds are too rough to time speech, and are often the time of day."""
    found = re.findall(r"(?:\d+:)+\d+[.,]\d+", times) or re.findall(r"\d+[.,]\d+", times)
    seconds = list(map(seconds_at, found[:2]))
    return Span(*seconds) if len(seconds) == 2 and seconds[0] < seconds[1] else None


def _divided(lines: Sequence[Line]) -> list[Line]:
    """A line for each turn, where several were typed on one."""
    firsts = [dict(_readings(line)) for line in lines]
    openings = [each.get("colon") or each.get("bracket") for each in firsts]
    inside = [
        {x.start(): x["name"] or x["plain"] for x in _INSIDE.finditer(line.text)} for line in lines
    ]
    counts = Counter(letters(each.name or "") for each in openings if each)
    counts.update(letters(name) for each in inside for name in each.values())
    parts: list[Line] = []
    for line, opening, names in zip(lines, openings, inside, strict=True):
        speech = len(line.text) - len(opening.text) if opening else 0
        starts = {
            at
            for at, name in names.items()
            if is_role(name) or (opening and (counts[letters(name)] > 1 or _is_numbered(name)))
            if not NOISE.search(name)
        }
        if opening and not starts:  # Without punctuation, only a role shows where a turn begins.
            unpunctuated = _WORD_AND_COLON.finditer(line.text)
            starts = {
                x.start() for x in unpunctuated if is_role(x[1]) and _is_distinct(x[1], "dash")
            }
        edges = [0, *sorted(at for at in starts if at > speech), len(line.text)]
        pieces = [replace(line, text=line.text[a:b].strip()) for a, b in pairwise(edges)]
        parts += _unstamped(pieces) if pieces[1:] else pieces
    return parts
