"""TalkBank's CHAT. Of the dependent tiers only `%wor` is read, so no other can stop us."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pictale.errors import InputError
from pictale.io.transcripts.chat_words import coded, spoken, words_of
from pictale.io.transcripts.utterances import (
    FormatError,
    Utterance,
    assemble,
    extent,
    span_of,
    turn_over,
    utterances_of,
    within,
)
from pictale.languages import language_code, three_letter_code
from pictale.records import Recording, Speaker, Transcript, Turn, Word
from pictale.spans import Span

_OPENING = re.compile(r"(\*[^\s:]+|%[^\s:]+|@[^:\t]+)(?::|$)(.*)", re.DOTALL)
_BULLET = re.compile(r'[\x15•](?:%\w+:"[^"\x15•]*"_)?(\d{1,9})_(\d{1,9})-?[\x15•]')
_CODES: dict[Speaker, str] = {"participant": "PAR", "interviewer": "INV"}


@dataclass(frozen=True)
class Session:
    """What a file says besides its words."""

    language: str | None
    age: str | None
    sex: str | None
    group: str | None
    mmse: str | None
    """DementiaBank puts it in the field that CHAT keeps for education."""
    tasks: Mapping[str, Span | None]
    """Each `@G` section in which the participant speaks, and its times if it has any."""


@dataclass(frozen=True)
class _Tier:
    code: str
    main: str
    task: str | None
    word_times: str = ""


@dataclass(frozen=True)
class _Chat:
    headers: Sequence[tuple[str, str]]
    lines: Sequence[_Tier]

    def header(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key == name]

    def identity(self, code: str | None) -> list[str]:
        """The fields of a speaker's `@ID`, which are all empty if there is none."""
        identities = ([*map(str.strip, each.split("|")), *[""] * 9] for each in self.header("@id"))
        return next((fields for fields in identities if fields[2].upper() == code), [""] * 9)

    @property
    def language(self) -> str | None:
        with suppress(InputError):
            return language_code(re.split(r"[,\s]", " ".join(self.header("@languages")))[0])
        return None

    @property
    def participant(self) -> str | None:
        """`PAR`, or else whoever has the most words and is not the investigator."""
        cast = [each.split() for each in ",".join(self.header("@participants")).upper().split(",")]
        roles = {each[0]: each[-1] for each in cast if each}
        if "PAR" in roles or any(line.code == "PAR" for line in self.lines):
            return "PAR"
        counts: Counter[str] = Counter()
        for line in self.lines:
            if not line.code.startswith("INV") and roles.get(line.code) != "INVESTIGATOR":
                counts[line.code] += len(words_of(spoken(line.main)))
        return max(counts, key=counts.__getitem__, default=None)


def parse(text: str, recording: Recording) -> Transcript:
    file = _read(text)
    participant = file.participant
    lines = [line for line in file.lines if recording.task in (None, line.task)]
    if recording.task and not lines:
        raise FormatError(f"has no task named {recording.task}")
    said = [_utterance(line, participant) for line in lines]
    return assemble(said if recording.task else within(said, recording.audio), file.language)


def session(text: str) -> Session:
    file = _read(text)
    participant = file.participant
    _, _, _, age, sex, group, _, _, mmse, *_ = file.identity(participant)
    turns: dict[str, list[Turn]] = {}
    for line in file.lines:
        if line.task:
            turns.setdefault(line.task, []).append(_turn(line, participant))
    tasks = {
        task: extent(own)
        for task, own in turns.items()
        if any(turn.speaker == "participant" for turn in own)
    }
    years = age.partition(";")[0]
    return Session(file.language, years or None, sex or None, group or None, mmse or None, tasks)


def render(transcript: Transcript, name: str) -> str:
    said = utterances_of(transcript)
    language = three_letter_code(transcript.language)
    cast = {"PAR": "Participant"}
    if any(each.turn.speaker == "interviewer" for each in said):
        cast["INV"] = "Investigator"
    lines = ["@UTF8", "@Begin", f"@Languages:\t{language}"]
    lines.append("@Participants:\t" + ", ".join(f"{code} {role}" for code, role in cast.items()))
    lines += [f"@ID:\t{language}|pictale|{code}|||||{role}|||" for code, role in cast.items()]
    if extent(each.turn for each in said):
        media = re.sub(r"[\s,]", "_", name.rpartition("/")[2])
        lines.append(f"@Media:\t{media}, audio")
    lines += [line for each in said for line in _tiers(each)]
    return "\n".join([*lines, "@End", ""])


def _read(text: str) -> _Chat:
    headers = []
    lines: list[_Tier] = []
    task = None
    for opening, rest in _entries(text):
        key = opening.lower().strip()
        if key.startswith("*"):
            lines.append(_Tier(opening[1:].upper(), rest, task))
        elif key == "%wor" and lines:
            lines[-1] = replace(lines[-1], word_times=rest)
        elif key in ("@g", "@bg", "@eg"):
            task = None if key == "@eg" else rest or None
        elif key.startswith("@"):
            headers.append((key, rest))
    file = _Chat(headers, lines)
    if not lines and not file.header("@begin"):
        raise FormatError("is not CHAT: no line opens with a speaker, such as *PAR:")
    if file.header("@begin") and not file.header("@end"):
        raise FormatError("is truncated: it has @Begin but no @End")
    return file


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """Each header or tier, with the lines that continue it."""
    entries: list[tuple[str, list[str]]] = []
    for line in text.split("\n"):
        if opening := _OPENING.fullmatch(line.strip()):
            entries.append((opening[1], [opening[2]]))
        elif entries:
            entries[-1][1].append(line)
    return ((opening, " ".join(" ".join(rest).split())) for opening, rest in entries)


def _turn(line: _Tier, participant: str | None) -> Turn:
    spans = filter(None, (_span(*bullet) for bullet in _BULLET.findall(line.main)))
    return turn_over(spans, "participant" if line.code == participant else "interviewer")


def _span(start: str, end: str) -> Span | None:
    return Span(int(start) / 1000, int(end) / 1000) if int(start) <= int(end) else None


def _utterance(line: _Tier, participant: str | None) -> Utterance:
    turn = _turn(line, participant)
    text = spoken(_BULLET.sub(" ", line.main))
    said = words_of(text)
    timed = list(_timed_words(line.word_times, turn.speaker))
    if [word.text for word in timed] == said:
        return Utterance(turn, tuple(timed), text)
    return Utterance(turn, tuple(Word(word, None, None, turn.speaker) for word in said), text)


def _timed_words(tier: str, speaker: Speaker) -> Iterator[Word]:
    parts = [*_BULLET.split(tier), "1", "0"]  # What follows the last bullet has no times.
    for text, start, end in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        words, span = words_of(spoken(text)), _span(start, end)
        for index, word in enumerate(words, start=1):
            if span and index == len(words):
                yield Word(word, span.start, span.end, speaker)
            else:
                yield Word(word, None, None, speaker)


def _tiers(utterance: Utterance) -> Iterator[str]:
    words = [(coded(word.text), word) for word in utterance.words if coded(word.text)]
    end = "?" if utterance.text.endswith(("?", "？")) else "."
    main = [code + (" ," if word.text.endswith((",", "，")) else "") for code, word in words]
    line = " ".join(main).removesuffix(" ,") or "xxx"
    yield f"*{_CODES[utterance.turn.speaker]}:\t{line} {end}{_bullet(utterance.turn)}"
    if any(span_of(word) for _, word in words):
        yield f"%wor:\t{' '.join(code + _bullet(word) for code, word in words)} {end}"


def _bullet(item: Word | Turn) -> str:
    span = span_of(item)
    return f" \x15{round(span.start * 1000)}_{round(span.end * 1000)}\x15" if span else ""
