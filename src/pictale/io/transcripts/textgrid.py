"""Praat's TextGrid files, in their long and their short text form."""

import re
from collections.abc import Iterator, Sequence

from pictale.io.transcripts.tiers import Interval, Tier, from_tiers, to_tiers
from pictale.io.transcripts.turns import LATEST, FormatError
from pictale.records import Recording, Transcript

# Both forms are the same strings and numbers. Whatever else stands between them is a comment.
_TOKEN = re.compile(
    r'"((?:[^"]|"")*+)"|([-+]?\.?\d[\w.,+-]*)|\[[^\[\]\n]*\]|![^\n]*|[^\W\d]\w*|(")'
)


def parse(text: str, recording: Recording) -> Transcript:
    return from_tiers(read_tiers(text), recording)


def read_tiers(text: str) -> list[Tier]:
    """The interval tiers of a file. Point tiers hold no speech."""
    tokens = _Tokens(text)
    if not re.match(r'\s*File type\s*=\s*"ooTextFile[^"]*"\s*[^"]*"TextGrid"', text):
        raise FormatError("is not a TextGrid: in Praat, choose Save as text file")
    tokens.string(), tokens.string(), tokens.number(), tokens.number()
    tiers = []
    for _ in range(0 if "<absent>" in text[:200] else int(tokens.number())):
        kind, name, _start, _end = (
            tokens.string(),
            tokens.string(),
            tokens.number(),
            tokens.number(),
        )
        size = int(tokens.number())
        if kind == "IntervalTier":
            intervals = [_interval(tokens) for _ in range(size)]
            tiers.append(Tier(name.strip(), [each for each in intervals if each.label]))
        else:
            for _ in range(size):
                tokens.number(), tokens.string()
    tokens.finish()
    return tiers


def render(transcript: Transcript, recording: Recording) -> str:
    """The long form."""
    tiers = to_tiers(transcript)
    placed = [list(_with_blanks(tier.intervals)) for tier in tiers]
    end = max((each[-1].end for each in placed if each), default=1.0)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += ["xmin = 0", f"xmax = {end}", "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (tier, intervals) in enumerate(zip(tiers, placed, strict=True), start=1):
        last = intervals[-1].end if intervals else 0.0
        intervals += [Interval(last, end, "")] if last < end else []
        fields = ['class = "IntervalTier"', f"name = {_quoted(tier.name)}", "xmin = 0"]
        fields += [f"xmax = {end}", f"intervals: size = {len(intervals)}"]
        for index, each in enumerate(intervals, start=1):
            fields += [
                f"intervals [{index}]:",
                f"    xmin = {each.start}",
                f"    xmax = {each.end}",
            ]
            fields.append(f"    text = {_quoted(each.label)}")
        lines += [f"    item [{number}]:", *(f"        {field}" for field in fields)]
    return "\n".join([*lines, ""])


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text = text
        self._rest = (match for match in _TOKEN.finditer(text) if match.lastindex)

    def string(self) -> str:
        return self._next(1, "a text in quotation marks")[1].replace('""', '"')

    def number(self) -> float:
        match = self._next(2, "a number")
        try:
            number = float(match[2].replace(",", "."))  # ELAN writes the locale's decimal mark.
        except ValueError:
            raise self._wrong(match, "a number") from None
        if abs(number) > LATEST:
            raise self._wrong(match, "a smaller number")
        return number

    def finish(self) -> None:
        if extra := next(self._rest, None):
            raise self._wrong(extra, "the end of the file")

    def _next(self, group: int, expected: str) -> re.Match[str]:
        match = next(self._rest, None)
        if match is None:
            raise FormatError("is truncated: it ends in the middle of a tier")
        if match.lastindex != group:
            raise self._wrong(match, expected)
        return match

    def _wrong(self, match: re.Match[str], expected: str) -> FormatError:
        line = self._text.count("\n", 0, match.start()) + 1
        return FormatError(f"is damaged at line {line}: {expected} should be there")


def _interval(tokens: _Tokens) -> Interval:
    start, end = max(tokens.number(), 0.0), max(tokens.number(), 0.0)
    if end < start:
        raise FormatError(f"has an interval that ends before its start at {start:g} s")
    return Interval(start, end, tokens.string().strip())


def _with_blanks(intervals: Sequence[Interval]) -> Iterator[Interval]:
    now = 0.0
    for each in intervals:
        if each.start > now:
            yield Interval(now, each.start, "")
        now = each.end
        yield each


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
