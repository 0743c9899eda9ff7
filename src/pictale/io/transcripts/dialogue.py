"""From lines with their labels to a transcript: what is header, and what is whose speech."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pictale.io.transcripts.labels import Line
from pictale.io.transcripts.notation import read_words
from pictale.io.transcripts.speakers import is_named, is_role, participants, role_of, strangers
from pictale.io.transcripts.turns import FormatError, extent, turn_at
from pictale.records import Recording, Speaker, Transcript, Turn
from pictale.text.fillers import may_be_filler
from pictale.text.words import ends_sentence, letters, split

_FIELD = re.compile(r"[^\W\d][^:：.?!\t]{0,30}(?:[:：\t]|\s=)\s*(.*)")
_FOOTER = re.compile(
    r"\W*(?:end of (?:the )?(?:recording|transcript|interview|audio|file|task)\b.{0,20}"
    r"|transcri(?:bed|ber|pt(?:ion)?)\b.{0,60}|page \d+(?: of \d+)?|END)\W*",
    re.IGNORECASE,
)
_LONGEST_TITLE, _LONGEST_VALUE = 14, 4
"""In words."""


def as_dialogue(lines: Sequence[Line], recording: Recording) -> Transcript:
    """The transcript of typed lines, which may have a header and a footer."""
    lines = _in_blocks(lines)
    first = _first_turn(lines, recording)
    if first is None:
        first = _end_of_fields(lines)
        body = lines[first:]
        names = [line.name for line in body if line.name]
        if len(names) == 1 and not role_of(names[0]):  # As in "She says: stop".
            body = [replace(line, text=line.whole, name=None) for line in body]
    else:
        body = lines[first:]
        if speech := _speech_in(lines[:first], lines[first:]):
            raise FormatError(
                f"has speech above its first label, at line {speech.number} ('{_short(speech)}'), "
                "and it is unclear whose it is: put 'Participant:' before it, or remove it"
            )
    footer = [x for x in body[1:] if not x.name and _is_footer(x.text)]
    transcript = as_turns([line for line in body if line not in footer], recording)
    notes = (*_note("header", lines[:first]), *_note("footer", footer), *transcript.left_out)
    return replace(transcript, left_out=notes)


def as_turns(lines: Sequence[Line], recording: Recording) -> Transcript:
    """A line without a label goes on with the speaker before it, at first the participant."""
    names = list(dict.fromkeys(line.name for line in lines if line.name))
    own = participants(names, recording)
    is_punctuated = any(_is_finished(line.text) for line in lines)
    passages: list[tuple[Speaker, list[Line]]] = []
    speaker: Speaker = "participant"
    for line in lines:
        if line.name:
            speaker = "participant" if line.name in own else "interviewer"
        last = passages[-1][1][-1] if passages and passages[-1][0] == speaker else None
        # Subtitles break inside sentences, and so does a line that is typed to the margin.
        is_cut_off = last and is_punctuated and not _is_finished(last.text)
        if last and (is_cut_off or line.span in (None, last.span)):
            passages[-1][1].extend([line] if line.text or line.span else [])
        elif line.text or line.name or line.span:
            passages.append((speaker, [line]))
    turns = tuple(_turn(*passage) for passage in passages)
    return Transcript(None, turns, left_out=strangers(names, own))


def _in_blocks(lines: Sequence[Line]) -> list[Line]:
    """With a blank line only where lines are set further apart than the file's spacing."""
    filled = [index for index, line in enumerate(lines) if line.whole or line.span]
    steps = [after - before for before, after in pairwise(filled)]
    spacing = min(steps) if len(set(steps)) > 1 else 1
    kept = {*filled, *(at + 1 for at, step in zip(filled, steps, strict=False) if step > spacing)}
    return [lines[index] for index in sorted(kept)]


def _turn(speaker: Speaker, lines: Sequence[Line]) -> Turn:
    words = read_words(" ".join(line.text for line in lines), speaker)
    return turn_at(extent(line.span for line in lines if line.span), speaker, words)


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
            return above[0] if is_turn and _is_finished(lines[above[0]].text) else index
    is_lone = len(openings) == 1 and not re.search(r"\d", lines[openings[0]].name or "")
    return openings[0] if openings and not is_lone else None


def _is_field(lines: Sequence[Line], index: int, is_punctuated: bool) -> bool:
    """Whether what follows a label is a name, an id or a date, and not speech."""
    line, following = lines[index], [each for each in lines[index + 1 : index + 4] if each.whole]
    value, words = line.text, split(line.text)
    if not value:
        return not following or bool(following[0].name)
    if _is_finished(value) or any(map(may_be_filler, words)):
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
        is_above_field = bool(following and following[0].name and not is_role(following[0].name))
        return is_punctuated and (ends_block or is_in_block or is_above_field)
    is_above_label = bool(following and following[0].name)
    return (is_punctuated and is_above_label) or (ends_block and not is_above_label)


def _is_finished(text: str) -> bool:
    """Whether it ends a sentence, whatever remark or code comes after."""
    return ends_sentence(re.sub(r"(?:[\s>]|\[[^\[\]]*\]|\([^()]*\))+$", "", text[-80:]))


def _is_punctuated(lines: Sequence[Line]) -> bool:
    return any(_is_finished(line.text) for line in lines)


def _end_of_fields(lines: Sequence[Line]) -> int:
    """In a file without turns, only fields and a title with an id are surely no speech."""
    end = 0
    for index, line in enumerate(lines[:-1]):
        field, words = _FIELD.fullmatch(line.whole), split(line.whole)
        if (
            _is_finished(line.whole)
            or len(words) > _LONGEST_TITLE
            or any(map(may_be_filler, words))
        ):
            break
        is_last = not lines[index + 1].whole
        has_id = re.search(r"[^\W\d]-?\d\d", line.whole, re.ASCII)
        is_field = field and 0 < len(split(field[1])) <= _LONGEST_VALUE
        if (is_field and (is_last or line.name or has_id or end == index > 0)) or (
            has_id and is_last
        ):
            end = index + 1
    return end if any(letters(line.whole) for line in lines[end:]) else 0


def _speech_in(header: Sequence[Line], body: Sequence[Line]) -> Line | None:
    """The first line that is neither a field nor a title."""
    is_punctuated = _is_punctuated(body)
    for line in header:
        words = [word.text for word in read_words(line.whole, "participant") if word.text]
        if line.name or _FIELD.fullmatch(line.whole) or not words:
            continue
        has_number = re.search(r"\d\d|[^\W\d]\d", line.whole)
        is_phrase = not ends_sentence(words[-1]) and (is_punctuated or len(words) <= 3)
        is_title = has_number or is_phrase or line.whole.istitle()
        if not is_title or len(words) > _LONGEST_TITLE or any(map(may_be_filler, words)):
            return line
    return None


def _is_footer(text: str) -> bool:
    return bool(_FOOTER.fullmatch(text)) and (letters(text) != "end" or "END" in text)


def _note(kind: str, lines: Sequence[Line]) -> Iterator[str]:
    if shown := [_short(line) for line in lines if letters(line.whole)]:
        yield f"the {kind} '{' / '.join(shown)}'"


def _short(line: Line) -> str:
    text = " ".join(line.whole.split())
    return text if len(text) <= 70 else f"{text[:69]}…"
