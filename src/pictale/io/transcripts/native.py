"""pictale's own JSON."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import islice
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from pictale.errors import InputError
from pictale.io.transcripts.copies import (
    checksum,
    disagreement,
    say_the_same,
    timed_like,
    which_was_edited,
)
from pictale.io.transcripts.notation import PAUSE, read_words
from pictale.io.transcripts.turns import LATEST, FormatError, dealt
from pictale.languages import language_code
from pictale.records import Recording, Transcript, Turn, Word
from pictale.spans import Flag, Span
from pictale.text.words import letters

FORMAT = 1
_DEFAULTS = {field.name: field.default for field in fields(Word)}


@dataclass(frozen=True)
class _Stored:
    language: str | None = None
    text: str = ""
    words: tuple[Word, ...] = ()
    turns: tuple[Turn, ...] = ()
    pauses: tuple[Span, ...] = ()
    flags: tuple[Flag, ...] = ()
    turn_sizes: tuple[int, ...] = ()
    """Only where the times cannot tell which words belong to which turn."""
    source: str = ""
    checksum: str = ""
    """Of `text` as it was written, which the participant's `words` then spelt too."""


_STORED = TypeAdapter(_Stored)


def parse(text: str, recording: Recording) -> Transcript:
    file = _validated(_content(text))
    held = Transcript(file.language, tuple(_turns(file)), file.pauses, file.flags, file.source)
    if file.checksum and checksum(held.text) == file.checksum == checksum(file.text or held.text):
        return held
    said = read_words(file.text, "participant")
    own = [word for word in held.words if word.speaker == "participant"]
    edited = which_was_edited([file.text, held.text], [file.checksum]) if said and own else None
    is_same = say_the_same(said, read_words(held.text, "participant"))
    if said and own and edited is None and not is_same:
        advice = 'Make them agree, or delete "text" to have it rebuilt from the words'
        raise disagreement({'"text"': said, '"words"': own}, advice)
    turns = _retyped(held.turns, said) if said and edited != 1 else held.turns
    source = "corrected" if file.checksum else ""
    return replace(held, turns=tuple(map(without_remarks, turns)), source=source)


def render(transcript: Transcript, recording: Recording) -> str:
    words, turns = transcript.words, [replace(turn, words=()) for turn in transcript.turns]
    is_told = tuple(dealt(words, turns)) == transcript.turns
    content = {
        "format": FORMAT,
        "language": transcript.language,
        "text": transcript.text,
        "words": [{k: v for k, v in asdict(x).items() if v != _DEFAULTS[k]} for x in words],
        "turns": [{"start": x.start, "end": x.end, "speaker": x.speaker} for x in turns],
        "pauses": list(map(asdict, transcript.pauses)),
        "flags": list(map(asdict, transcript.flags)),
        **({} if is_told else {"turn_sizes": [len(turn.words) for turn in transcript.turns]}),
        "source": transcript.source,
        "checksum": checksum(transcript.text),
    }
    return json.dumps(content, ensure_ascii=False, indent=1) + "\n"


def without_remarks(turn: Turn) -> Turn:
    """Its words as they would be read if they were typed, where someone has retyped some."""
    said = read_words(" ".join(word.text for word in turn.words), turn.speaker)
    if [word.text for word in said] == [word.text for word in turn.words]:
        pairs = zip(said, turn.words, strict=True)
        return replace(turn, words=tuple(_coded_like(*pair) for pair in pairs))
    words = (_coded_like(word, turn.words[at]) for word, at in timed_like(said, turn.words))
    return replace(turn, words=tuple(words))


def is_other_json(text: str) -> bool:
    """Whether a text is sound JSON about something else. A broken transcript is not."""
    try:
        content = from_json(text)
    except ValueError:
        return False
    return not (
        isinstance(content, dict) and "format" in content and {"text", "words"} & {*content}
    )


def _content(text: str) -> dict[str, Any]:
    try:
        content = from_json(text)
    except ValueError as error:
        raise FormatError(f"is not JSON: {error}") from None
    if not isinstance(content, dict) or "format" not in content:
        raise FormatError('is not a pictale transcript: it has no "format"')
    if content["format"] != FORMAT:
        raise FormatError(
            f"has format {content['format']!r}, and this version of pictale reads format {FORMAT}"
        )
    return {key: value for key, value in content.items() if value is not None}


def _validated(content: dict[str, Any]) -> _Stored:
    try:
        file = _STORED.validate_python(content)
        language = language_code(file.language) if file.language else None
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise FormatError(f"is wrong at {place}: {problem['msg']}") from None
    except InputError as error:
        raise FormatError(f"is wrong at language: {error}") from None
    for key in ("words", "turns", "pauses", "flags"):
        for index, item in enumerate(getattr(file, key)):
            times = [time for time in (item.start, item.end) if time is not None]
            if times and not (len(times) == 2 and 0 <= times[0] <= times[1] <= LATEST):
                raise FormatError(f"is wrong at {key}.{index}: {item.start} to {item.end} s")
    for index, word in enumerate(file.words):
        if not all(re.fullmatch(PAUSE, mark) for mark in word.pauses):
            raise FormatError(f"is wrong at words.{index}.pauses: give signs such as (..) or (2.5)")
    return replace(file, language=language)


def _turns(file: _Stored) -> Sequence[Turn]:
    words, sizes = file.words, file.turn_sizes
    turns = [replace(turn, words=()) for turn in file.turns]
    if len(sizes) == len(turns) and sum(sizes) == len(words) and min(sizes, default=0) >= 0:
        rest = iter(words)
        counted = [
            replace(x, words=tuple(islice(rest, n))) for x, n in zip(turns, sizes, strict=True)
        ]
        if all(word.speaker == turn.speaker for turn in counted for word in turn.words):
            return counted
    return dealt(words, turns)


def _retyped(turns: Sequence[Turn], said: Sequence[Word]) -> list[Turn]:
    """With the participant's words as the text has them."""
    own = [
        (n, x) for n, turn in enumerate(turns) if turn.speaker == "participant" for x in turn.words
    ]
    if not own:
        return [Turn(None, None, "participant", tuple(said)), *(x for x in turns if x.words)]
    held: list[list[Word]] = [[] if x.speaker == "participant" else [*x.words] for x in turns]
    for word, at in timed_like(said, [word for _, word in own]):
        held[own[at][0]].append(_coded_like(word, own[at][1]))
    return [replace(turn, words=tuple(words)) for turn, words in zip(turns, held, strict=True)]


def _coded_like(word: Word, old: Word) -> Word:
    """A word that is still the same keeps its times and codes."""
    if letters(word.text) != letters(old.text):
        return word
    kind = old.kind if word.kind == "word" else word.kind
    retraced, pauses = old.retraced or word.retraced, word.pauses or old.pauses
    return replace(old, text=word.text, kind=kind, retraced=retraced, pauses=pauses)
