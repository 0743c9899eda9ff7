"""The header and the footer of a typed transcript, which are no speech."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pictale.io.transcripts.lines import Line, is_finished
from pictale.io.transcripts.notation import read_words
from pictale.io.transcripts.speakers import is_named, is_role, role_of
from pictale.io.transcripts.turns import FormatError
from pictale.records import Recording
from pictale.text.fillers import may_be_filler
from pictale.text.words import ends_sentence, letters, split

_FIELD = re.compile(r"[^\W\d][^:：.?!\t]{0,30}(?:[:：\t]|\s=)\s*(.*)")
_LONGEST_TITLE, _LONGEST_VALUE = 14, 4
"""In words."""
_LONGEST_FOOTER = 20
"""In lines."""
_ID = re.compile(r"[^\W\d]-?\d\d|\d[/.-]\d\d?[/.-]\d", re.ASCII)
"""Such as `P017`, or a date."""
_ON_THE_FILE = re.compile(
    r"\b(?:transcri|transkri|recording|interview\b|audio file|confidential|aufnahme|grabaci|gravaç"
    r"|enregistrement|(?:scored|checked|rated|typed) by|page \d)|[录錄]音|[转轉][录錄写寫]|生成"
    r"|^\W*(?:end of (?:the )?(?:file|task|audio)\b.*|(?-i:END)\W*)$",
    re.IGNORECASE,
)
_OF_A_SPEAKER = re.compile(r"\b(?:i|you|it|that|he|she|they)\b|[?？我你]", re.IGNORECASE)
_PAGE = re.compile(
    r"page \d+(?: of \d+)?|-? ?\d{1,3} -|(?:picture|task) \d+(?: ?[-:] .{1,30})?", re.I
)
_NOTES = re.compile(r"(?:notes?|comments?|scor(?:es?|ing)|[备備][注註])\W*", re.IGNORECASE)


def without_margins(lines: Sequence[Line], recording: Recording) -> tuple[list[Line], list[str]]:
    """The lines of speech, and a note on the others."""
    lines = _in_blocks(lines)
    first = _first_turn(lines, recording)
    body = lines[_end_of_fields(lines) if first is None else first :]
    header, names = lines[: len(lines) - len(body)], [line.name for line in body if line.name]
    if first is None and len(names) == 1 and not role_of(names[0]):  # As in "She says: stop".
        body = [replace(line, text=line.whole, name=None) for line in body]
    if first is not None and (speech := _speech_in(header, body)):
        raise FormatError(
            f"has speech above its first label, at line {speech.number} ('{_short(speech)}'), and "
            "it is unclear whose it is: put 'Participant:' or 'Interviewer:' before it"
        )
    end = _start_of_footer(body)
    kept = [line for line in body[:end] if line.name or not _PAGE.fullmatch(line.text)]
    footer = [line for line in body[:end] if not line.name and _PAGE.fullmatch(line.text)]
    return kept, [*_note("header", header), *_note("footer", [*footer, *body[end:]])]


def _in_blocks(lines: Sequence[Line]) -> list[Line]:
    """With a blank line only where lines are set further apart than the file's spacing."""
    filled = [index for index, line in enumerate(lines) if line.whole or line.span]
    steps = [after - before for before, after in pairwise(filled)]
    spacing = min(steps) if len(set(steps)) > 1 else 1
    kept = {*filled, *(at + 1 for at, step in zip(filled, steps, strict=False) if step > spacing)}
    return [lines[index] for index in sorted(kept)]


def _first_turn(lines: Sequence[Line], recording: Recording) -> int | None:
    """The first line that a speaker opens, unless it only says who they are."""
    counts = Counter(letters(line.name) for line in lines if line.name)
    is_punctuated = _is_punctuated(lines)
    openings = [
        index
        for index, line in enumerate(lines)
        if line.name and not _is_field(lines, index, is_punctuated)
    ]
    for index in openings:
        name = lines[index].name or ""
        if counts[letters(name)] > 1 or is_role(name) or is_named(name, recording):
            # Someone who speaks only once may have spoken just before.
            above = [n for n in range(index) if lines[n].name]
            is_turn = len(above) == 1 and not any(x.whole for x in lines[above[0] + 1 : index])
            return above[0] if is_turn and is_finished(lines[above[0]].text) else index
    is_lone = len(openings) == 1 and not re.search(r"\d", lines[openings[0]].name or "")
    return openings[0] if openings and not is_lone else None


def _is_field(lines: Sequence[Line], index: int, is_punctuated: bool) -> bool:
    """Whether what follows a label is a name, an id or a date, and not speech."""
    line, following = lines[index], [each for each in lines[index + 1 : index + 4] if each.whole]
    value, words = line.text, split(line.text)
    if not value:
        return not following or bool(following[0].name)
    if is_finished(value) or any(map(may_be_filler, words)):
        return False
    if not role_of(line.name or ""):
        return len(words) <= _LONGEST_VALUE and (is_punctuated or bool(re.search(r"\d", value)))
    if len(words) > _LONGEST_VALUE:
        return False
    ends_block = bool(following) and not lines[index + 1].whole
    is_in_block = index > 0 and bool(lines[index - 1].whole)
    is_proper = len(words) > 1 and value.istitle()
    if is_proper or re.search(r"\d\d|[^\W\d]\d", value):
        return True
    if role_of(line.name or "") == "participant":
        below = following[0].text if following and following[0].name else "."
        is_above_field = not (is_finished(below) or may_be_filler(below))
        return is_punctuated and (ends_block or is_in_block or is_above_field)
    is_above_label = bool(following and following[0].name)
    return (is_punctuated and is_above_label) or (ends_block and not is_above_label)


def _is_punctuated(lines: Sequence[Line]) -> bool:
    return any(is_finished(line.text) for line in lines)


def _speech_in(header: Sequence[Line], body: Sequence[Line]) -> Line | None:
    """The first line that is neither a field nor a title."""
    is_punctuated = _is_punctuated(body)
    for line in header:
        words = [word.text for word in read_words(line.whole, "participant") if word.text]
        if line.name or _FIELD.fullmatch(line.whole) or not words:
            continue
        has_number = re.search(r"\d\d|[^\W\d]\d", line.whole)
        is_phrase = not ends_sentence(words[-1]) and (is_punctuated or len(words) <= 3)
        is_title = has_number or is_phrase or line.whole.istitle() or _is_on_the_file(line)
        if not is_title or len(words) > _LONGEST_TITLE or any(map(may_be_filler, words)):
            return line
    return None


def _end_of_fields(lines: Sequence[Line]) -> int:
    """In a file without turns, only fields and a title with an id are surely no speech."""
    end = 0
    for index, line in enumerate(lines[:-1]):
        field, words = _FIELD.fullmatch(line.whole), split(line.whole)
        if is_finished(line.whole) or words[_LONGEST_TITLE:] or any(map(may_be_filler, words)):
            break
        is_apart, has_id = not lines[index + 1].whole, _ID.search(line.whole)
        is_field = field and 0 < len(split(field[1])) <= _LONGEST_VALUE
        is_among_fields = line.name or has_id or end == index > 0
        if (is_field and is_among_fields) or (is_apart and (is_field or has_id)):
            end = index + 1
        end = index + 1 if _is_on_the_file(line) else end
    return end if any(letters(line.whole) for line in lines[end:]) else 0


def _start_of_footer(lines: Sequence[Line]) -> int:
    """Closing lines that speak of the file itself, that are fields, or that are headed as notes."""
    counts = Counter(line.name for line in lines)
    end = len(lines)
    for index in range(len(lines) - 1, 0, -1):
        line, is_apart = lines[index], not lines[index - 1].whole
        is_headed = _NOTES.fullmatch(lines[index - 1].whole)
        if line.name and (counts[line.name] > 1 or role_of(line.name)) and not is_headed:
            break
        field = _FIELD.fullmatch(line.whole)
        is_field = field and not is_finished(line.whole) and _is_punctuated(lines[:index])
        is_closing = is_field or _is_on_the_file(line) or (is_apart and _ID.search(line.whole))
        follows = not any(letters(each.whole) for each in lines[index + 1 : end])
        is_own_line = not lines[index - 1].name or lines[index - 1].text
        if is_own_line and (
            (is_closing and follows) or (is_apart and _NOTES.fullmatch(line.whole))
        ):
            end = index
        elif len(lines) - index > _LONGEST_FOOTER:
            break
    return end


def _is_on_the_file(line: Line) -> bool:
    is_short = len(split(line.whole)) <= _LONGEST_TITLE
    return bool(
        is_short and _ON_THE_FILE.search(line.whole) and not _OF_A_SPEAKER.search(line.whole)
    )


def _note(kind: str, lines: Sequence[Line]) -> Iterator[str]:
    if shown := [_short(line) for line in lines if letters(line.whole)]:
        yield f"the {kind} '{' / '.join(shown)}'"


def _short(line: Line) -> str:
    text = " ".join(line.whole.split())
    return text if len(text) <= 70 else f"{text[:69]}…"
