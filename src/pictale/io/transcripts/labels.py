"""Finds the speakers' labels in typed lines: what recurs at their start, and how it is set off."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from pictale.io.transcripts.lines import (
    STAMP,
    TIMES,
    Line,
    bare,
    span_in,
    unstamped,
    without_opening_times,
    without_stamps,
)
from pictale.io.transcripts.notation import NOISE
from pictale.io.transcripts.speakers import is_named, is_role, role_of
from pictale.records import Recording
from pictale.text.fillers import may_be_filler
from pictale.text.words import letters, split

_TITLE = r"(?:dra?|mrs?|ms|prof|sra?|[^\W\d_])\. ?"
_WORDS = (
    rf"(?:{_TITLE}){{0,3}}[^\W_][\w'#/-]{{0,24}}(?: [\w#][\w'#/-]{{0,24}}){{0,3}}?\.?"
    r"(?: ?\([^\W\d][^()]{0,24}\))?"
)
_NAME = rf"(?P<name>{_WORDS})"
_WHEN = rf"(?:[\s,@-]*(?P<times>{TIMES}))"
_STYLES = {
    name: re.compile(rf"{pattern}\s*(?P<text>.*)", re.IGNORECASE)
    for name, pattern in {
        "bracket": rf"[\[(<{{【（]\s*{_NAME}{_WHEN}?\s*[:：]?[\])>}}】）]\s*[:：-]?",
        "colon": rf"(?:\[[^\[\]]*\]\s*)?{_NAME}{_WHEN}?"
        r"\s*(?:\[[^\[\]]*\]\s*)?(?:：|(?<!\d):|:(?!\d))",
        "time": rf"{_NAME}(?:\s(?=\s*[\[(]?\d)|(?<=[人员員]\d)(?=\d\d:)){_WHEN}(?:[-—]\s)?",
        "tab": rf"{_NAME}\t",
        "dash": rf"{_NAME}(?:\s+-+\s|\s*(?:—+|--+)|\s*-+>)",
        "line": rf"{_NAME}(?<!\.)(?:\s*-)?$",
        "sign": r"(?P<name>[^\W\d_]+(?: ?\d+)?)\s*[-;.)>=；]",
        "space": r"(?P<name>[^\W\d_]+(?: ?\d+)?)[\s,]",
    }.items()
}
_INSIDE = re.compile(
    rf"(?:(?<=[.?!…\"”\])])\s+|(?<=[。？！]))(?:{STAMP}\s*)?"
    rf"(?:\[{_NAME}\]|(?P<plain>{_WORDS}) ?[:：])",
    re.IGNORECASE,
)
"""A label after a sentence."""
_WORD_AND_COLON = re.compile(r"\s(\w{2,20}) ?[:：]")


def labelled(lines: Sequence[Line], recording: Recording) -> list[Line]:
    """The lines without their numbers and time stamps, and with the names of their speakers.

    A file has one way of setting labels off. After its first label, a speaker's name or a role
    counts in any other way too, since typists slip.
    """
    lines = _divided(bare(lines))
    found = [{} if line.name else dict(_readings(line)) for line in lines]
    style, known = _style_of(found, sum(bool(letters(x.text)) for x in lines), recording)
    settled: list[Line] = []
    has_begun = False
    for line, readings in zip(lines, found, strict=True):
        own = readings.get(style)
        slips = (x for each, x in readings.items() if has_begun and _is_slip(x, each, known))
        chosen = own if own and letters(own.name or "") in known else next(slips, line)
        has_begun |= chosen is own
        settled.append(replace(chosen, text=without_stamps(chosen.text), whole=line.text))
    return settled


def _readings(line: Line) -> Iterator[tuple[str, Line]]:
    """The label that a line would have in each style."""
    for style, pattern in _STYLES.items():
        if match := pattern.fullmatch(line.text):
            name, span = match["name"], span_in(match.groupdict().get("times") or "")
            # A table may give the name twice, as the tier and as its speaker.
            text = re.sub(rf"^{re.escape(name)}\t\s*", "", match["text"])
            reading = Line(line.number, text, name, line.span or span)
            if len(split(name)) <= 4 and not (may_be_filler(name) or name.isdigit()):
                yield style, without_opening_times(reading, is_sure=style in ("tab", "bracket"))


def _style_of(
    found: Sequence[Mapping[str, Line]], lines: int, recording: Recording
) -> tuple[str, set[str]]:
    """The style in which most turns open, or of two the later, and its speakers as letters."""
    candidates = []
    for rank, style in enumerate(_STYLES):
        own = [readings[style] for readings in found if style in readings]
        speakers = _speakers(style, own, lines, recording)
        counts = Counter(letters(each.name or "") for each in own)
        labels = [each for each in own if letters(each.name or "") in speakers]
        turns = [x for x in labels if counts[letters(x.name or "")] > 1 or is_role(x.name or "")]
        last = labels[-1].number if labels else 0
        weight = 0.4 if style in ("sign", "space") else 1  # These fit the start of any label.
        candidates.append(((weight * len(turns), last, len(labels), -rank), style, speakers))
    return max(candidates)[1:]


def _is_slip(reading: Line, style: str, known: Collection[str]) -> bool:
    name = reading.name or ""
    opens_sentence = reading.text[:1].isupper() and not _is_speech(reading, "dash")
    if letters(name) in known:
        return _is_distinct(name, style) or (style == "sign" and opens_sentence)
    is_set_off = style in ("colon", "dash", "sign") or (
        opens_sentence and _is_distinct(name, style)
    )
    return is_role(name) and is_set_off and len(name) > 4 and name.istitle()


def _speakers(style: str, own: Sequence[Line], lines: int, recording: Recording) -> set[str]:
    """Those of the names, as letters, that are labels: none unless it could be the file's style."""
    names = [x.name for x in own if x.name and not _is_speech(x, style)]
    counts = Counter(map(letters, names))
    roles = {x for x in names if is_role(x) or is_named(x, recording)}
    recurring = {x for x in names if counts[letters(x)] > 1}
    numbered = set(filter(_is_numbered, names))
    is_dialogue = len({role_of(x) for x in roles}) > 1
    alternates = _alternate([letters(x) for x in names if x in recurring])
    if style in ("sign", "space"):
        is_plain = is_dialogue and (len(names) == lines or style == "sign")
        initials = {x for x in recurring if alternates and style == "sign" and len(x) == 1}
        distinct = {x for x in roles if is_dialogue and _is_distinct(x, "dash")}
        plain = {x for x in roles if is_plain and (style == "sign" or not x.isascii())}
        return set(map(letters, distinct | numbered | initials | plain))
    is_sure = is_dialogue or numbered or any(_is_distinct(x, style) for x in roles)
    if style == "line":
        # In a list of single words, or in short lines of speech, any line may recur.
        is_label = is_sure or (alternates and 3 * len(names) <= 2 * lines)
        return set(map(letters, roles | recurring | numbered)) if is_label else set()
    is_throughout = 2 * len(names) > lines and len(counts if style == "dash" else names) > 1
    is_stamped = style == "time" and sum(not each.text for each in own) > 1
    if not (is_sure or alternates or is_throughout or is_stamped):
        return set()
    is_cased, is_all = not all(name.islower() for name in names), len(names) == lines
    once = {x for x in names if style in ("colon", "tab", "time") and _looks_like_name(x)}
    once |= {x for x in names if is_stamped or (is_all and not (is_cased and x[0].islower()))}
    return set(map(letters, roles | recurring | numbered | once | {*filter(role_of, names)}))


def _is_speech(reading: Line, style: str) -> bool:
    """A remark such as `[laughs]`, or a word that is begun again, as in "I - I see"."""
    name, following = reading.name or "", letters(" ".join(reading.text.split()[:1]))
    if style == "bracket":
        return bool(NOISE.search(name))
    return style == "dash" and following == letters(name) and len(following) < 4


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
        style != "space" and name.isupper() and len(name) > 1
    )


def _looks_like_name(name: str) -> bool:
    parts = name.split()
    return len(split(name)) == 1 or (len(parts) > 1 and not any(x[0].islower() for x in parts))


def _divided(lines: Sequence[Line]) -> list[Line]:
    """A line for each turn, where several were typed on one."""
    firsts = [dict(_readings(line)) for line in lines]
    openings = [each.get("colon") or each.get("bracket") for each in firsts]
    inside = [
        {x.start(): x["name"] or x["plain"] for x in _INSIDE.finditer(line.text)} for line in lines
    ]
    counts = Counter(letters(each.name or "") for each in openings if each)
    speakers = set(counts)
    counts.update(letters(name) for each in inside for name in each.values())
    parts: list[Line] = []
    for line, opening, names in zip(lines, openings, inside, strict=True):
        speech = len(line.text) - len(opening.text) if opening else 0
        # After a role, a name that opens no line is more likely speech, as in "She says: stop".
        is_open = opening and not role_of(opening.name or "")
        starts = {
            at
            for at, name in names.items()
            if is_role(name)
            or (opening and letters(name) in speakers)
            or (is_open and (counts[letters(name)] > 1 or _is_numbered(name)))
            if not NOISE.search(name)
        }
        if opening and not starts:  # Without punctuation, only a role shows where a turn begins.
            unpunctuated = _WORD_AND_COLON.finditer(line.text)
            starts = {
                x.start() for x in unpunctuated if is_role(x[1]) and _is_distinct(x[1], "dash")
            }
        edges = [0, *sorted(at for at in starts if at > speech), len(line.text)]
        pieces = [replace(line, text=line.text[a:b].strip()) for a, b in pairwise(edges)]
        parts += unstamped(pieces) if pieces[1:] else pieces
    return parts
