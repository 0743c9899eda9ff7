"""What every transcript format comes down to: people taking turns to say words."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from pictale.records import Span
from pictale.transcript import Flag, Speaker, Transcript, Turn, Word

Timed = TypeVar("Timed", Word, Turn, Span, Flag)

_ROLES: dict[Speaker, str] = {
    "participant": "participant par pat patient subject speaker_p interviewee respondent p "
    "受试者 受試者 被试 被試 患者 病人 参与者 參與者",
    "interviewer": "interviewer inv int investigator examiner exa experimenter doctor dr clinician "
    "researcher therapist tester oth other i 主试 主試 医生 醫生 醫師 访谈者 訪談者 施測者",
}
_SPEAKERS = {name: speaker for speaker, names in _ROLES.items() for name in names.split()}

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Chinese characters and kana."""
_WIDE = f"[{_UNSPACED}\u3000-\u303f\uff00-\uffef]"
_SPACE_IN_UNSPACED = re.compile(f"(?<={_WIDE}) (?={_WIDE})")
_TOKEN = re.compile(rf"[^\w\s]*[{_UNSPACED}][^\w\s]*|[^\s{_UNSPACED}]+")
_NOTE = re.compile(
    r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|【[^【】]*】|\((?:\.+|[\d.:]+ ?(?:s|secs?|seconds?)?"
    r"|(?:long |short )?(?:pause|laugh|cough|sigh|inaudible|unintelligible|noise|buzzer)[^()]*)\)",
    re.IGNORECASE,
)
"""A transcriber's remark, such as `[laughs]`, `<noise>` or `(3 seconds)`."""


class FormatError(Exception):
    """A transcript is not what its format demands. The message follows the file's name."""


@dataclass(frozen=True)
class Utterance:
    """A turn and its words."""

    turn: Turn
    words: tuple[Word, ...]
    text: str


def speaker_named(name: str) -> Speaker | None:
    """Who is meant by a name such as `Patient` or `INV`."""
    return _SPEAKERS.get(name.strip().casefold())


def is_word(token: str) -> bool:
    return any(character.isalnum() for character in token)


def without_notes(text: str) -> str:
    """Text without the transcriber's remarks, on one line."""
    return " ".join(_NOTE.sub(" ", unicodedata.normalize("NFC", text)).split())


def join(pieces: Iterable[str]) -> str:
    """Running text, with no spaces between Chinese characters."""
    return _SPACE_IN_UNSPACED.sub("", " ".join(" ".join(pieces).split()))


def untimed(text: str, turn: Turn) -> Utterance:
    """Prose as the words of a turn. In Chinese, each character counts as one."""
    tokens = filter(is_word, _TOKEN.findall(text))
    return Utterance(turn, tuple(Word(token, None, None, turn.speaker) for token in tokens), text)


def assemble(utterances: Iterable[Utterance], language: str | None = None) -> Transcript:
    spoken = [utterance for utterance in utterances if utterance.words]
    return Transcript(
        language,
        join(each.text for each in spoken if each.turn.speaker == "participant"),
        tuple(word for each in spoken for word in each.words),
        tuple(each.turn for each in spoken),
    )


def utterances(transcript: Transcript) -> list[Utterance]:
    """A transcript's words, dealt out to its turns. Words that fit no turn get one of their own."""
    words = transcript.words or untimed(transcript.text, Turn(None, None, "participant")).words
    found = []
    for speaker, run in itertools.groupby(words, lambda word: word.speaker):
        found.append(Utterance(Turn(None, None, speaker), (said := tuple(run)), text_of(said)))
    return found


def text_of(words: Sequence[Word]) -> str:
    return join(word.text for word in words)


def cut(transcript: Transcript, start: float, end: float | None) -> Transcript:
    """What is said between two times. A transcript without times is taken to be that already."""
    if not start and end is None:
        return transcript
    part = Span(start, math.inf if end is None else end)
    words = tuple(word for word in transcript.words if _lies_in(word, part))
    if transcript.words and not words:
        raise FormatError(f"holds no words inside the cut that starts at {start:g} s")
    spoken = [word for word in words if word.speaker == "participant"]
    return Transcript(
        transcript.language,
        transcript.text if words == transcript.words else text_of(spoken),
        words,
        _clipped(transcript.turns, part),
        _clipped(transcript.pauses, part),
        _clipped(transcript.flags, part),
    )


def _lies_in(item: Word | Turn, part: Span) -> bool:
    if item.start is None or item.end is None:
        return True
    return part.start <= (item.start + item.end) / 2 < part.end


def _clipped(items: Iterable[Timed], part: Span) -> tuple[Timed, ...]:
    kept = []
    for item in items:
        if item.start is None or item.end is None:
            kept.append(item)
        elif item.start < part.end and item.end > part.start:
            kept.append(
                replace(item, start=max(item.start, part.start), end=min(item.end, part.end))
            )
    return tuple(kept)
