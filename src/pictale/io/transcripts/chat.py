"""TalkBank's CHAT. Of the dependent tiers only `%wor` is read, so no other can stop us."""

import re
import textwrap
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

from pictale.errors import InputError
from pictale.io.files import file_name
from pictale.io.transcripts.chat_words import coded, spoken
from pictale.io.transcripts.copies import checksum, disagreement, say_the_same, timed_like
from pictale.io.transcripts.notation import encoded
from pictale.io.transcripts.speakers import is_named, role_of
from pictale.io.transcripts.turns import FormatError, extent, sentences, span_of, turn_at
from pictale.languages import language_code, three_letter_code
from pictale.records import Recording, Speaker, Transcript, Turn, Word
from pictale.spans import Span
from pictale.text.words import letters

_OPENING = re.compile(r"(\*[^\s:]+|%[^\s:]+|@[^:\t]+)(?::|$)(.*)", re.DOTALL)
_BULLET = re.compile(
    r'(?:[\x15•·](?:%\w+:"[^"\x15•]*"_)?|(?<![^\s.?!\]]))(\d{1,9})_(\d{1,9})-?(?:[\x15•·]|(?!\S))'
)
"""Editors and mail often lose the marks around it."""
_EXCLUDED = re.compile(r"\[\+ ?exc\]", re.IGNORECASE)
_CHECKSUMS = "pictale checksums"
"""Opens a comment that shows whether a `%wor` tier is still as it was written."""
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
    def roles(self) -> dict[str, str]:
        cast = [each.split() for each in ",".join(self.header("@participants")).upper().split(",")]
        return {each[0]: each[-1] for each in cast if each}

    @property
    def participant(self) -> str | None:
        """`PAR`, or else whoever has the most words among those whose role could be theirs."""
        if "PAR" in self.roles or any(line.code == "PAR" for line in self.lines):
            return "PAR"
        counts: Counter[str] = Counter()
        for line in self.lines:
            counts[line.code] += len(spoken(line.main, "participant"))
        roles = {x: role_of(self.roles.get(x, "")) or role_of(x) for x in counts}
        named = [code for code in counts if roles[code] == "participant"]
        others = [code for code in counts if roles[code] != "interviewer"]
        rest = [x for x in counts if self.roles.get(x) != "INVESTIGATOR" and x[:3] != "INV"]
        return max(named or others or rest, key=counts.__getitem__, default=None)


def parse(text: str, recording: Recording) -> Transcript:
    file = _read(text)
    named = recording.transcript_speaker and [
        x.code for x in file.lines if is_named(x.code, recording)
    ]
    participant = named[0] if named else file.participant
    lines = [line for line in file.lines if recording.task in (None, line.task)]
    for code in {line.code for line in lines} - {*file.roles}:
        if sorted(code) == sorted(participant or "") and code != participant:
            raise FormatError(
                f"has a line by *{code}, who is not in @Participants: is it *{participant}?"
            )
    if recording.task and not lines:
        raise FormatError(f"has no task named {recording.task}")
    ours = [each.split() for each in file.header("@comment") if each.startswith(_CHECKSUMS)]
    checksums = {each for comment in ours for each in comment}
    kept = (line for line in lines if not _EXCLUDED.search(line.main))
    return Transcript(file.language, tuple(_said(x, participant, checksums) for x in kept))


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


def render(transcript: Transcript, recording: Recording) -> str:
    said = sentences(_with_measured_pauses(transcript).turns)
    language = three_letter_code(transcript.language)
    cast = {"PAR": "Participant"}
    if any(turn.speaker == "interviewer" for turn in said):
        cast["INV"] = "Investigator"
    lines = ["@UTF8", "@Begin", f"@Languages:\t{language}"]
    lines.append("@Participants:\t" + ", ".join(f"{code} {role}" for code, role in cast.items()))
    lines += [f"@ID:\t{language}|pictale|{code}|||||{role}|||" for code, role in cast.items()]
    if extent(said):
        lines.append(f"@Media:\t{file_name(recording.name).rpartition('/')[2]}, audio")
    tiers = [line for turn in said for line in _tiers(turn, transcript.language)]
    timed = (_timed_words(x[5:], "participant") for x in tiers if x.startswith("%wor:"))
    if checksums := " ".join(sorted(set(map(_checksum, timed)))):
        lines.append("@Comment:\t" + "\n\t".join(textwrap.wrap(f"{_CHECKSUMS} {checksums}")))
    return "\n".join([*lines, *tiers, "@End", ""])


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
        starred = f"*{line}" if re.match(r"(?:PAR|INV):", line) else line
        if opening := _OPENING.fullmatch(starred.strip()):
            entries.append((opening[1], [opening[2]]))
        elif entries:
            entries[-1][1].append(line)
    return ((opening, " ".join(" ".join(rest).split())) for opening, rest in entries)


def _turn(line: _Tier, participant: str | None) -> Turn:
    spans = filter(None, (_span(*bullet) for bullet in _BULLET.findall(line.main)))
    return turn_at(extent(spans), "participant" if line.code == participant else "interviewer")


def _span(start: str, end: str) -> Span | None:
    return Span(int(start) / 1000, int(end) / 1000) if int(start) <= int(end) else None


def _said(line: _Tier, participant: str | None, checksums: Collection[str]) -> Turn:
    """The main tier has the words. `%wor` only times those that it has too, and no fragments."""
    turn = _turn(line, participant)
    words = spoken(_BULLET.sub(" ", line.main), turn.speaker)
    if timed := _timed_words(line.word_times, turn.speaker):
        whole = [word for word in words if word.kind != "fragment"]
        if checksums and _checksum(timed) not in checksums and not say_the_same(whole, timed):
            advice = "Correct the main tier alone, or make the two agree"
            raise disagreement({f"*{line.code}": whole, "its %wor": timed}, advice)
        words = [word for word, _ in timed_like(words, timed)]
    return replace(turn, words=tuple(words))


def _checksum(words: Sequence[Word]) -> str:
    return checksum(letters("".join(word.text for word in words)))


def _timed_words(tier: str, speaker: Speaker) -> list[Word]:
    parts = [*_BULLET.split(tier), "1", "0"]  # What follows the last bullet has no times.
    timed: list[Word] = []
    for text, start, end in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        words = [word for word in spoken(text, speaker) if word.text] if letters(text) else []
        if words and (span := _span(start, end)):
            words[-1] = replace(words[-1], start=span.start, end=span.end)
        timed += words
    return timed


def _with_measured_pauses(transcript: Transcript) -> Transcript:
    """Each pause inside the participant's floor, marked on the word that follows it."""
    words, pauses = list(transcript.words), sorted(transcript.pauses, key=lambda x: x.start)
    if not pauses or not all(map(span_of, words)):
        return transcript
    middles = [pause.start + pause.duration / 2 for pause in pauses]
    at, last = 0, None
    for turn in transcript.turns:
        last = last if turn.speaker == "participant" else None
        for word in turn.words:
            if turn.speaker == "participant":
                first, stop = (bisect(middles, time or 0.0) for time in (last, word.start))
                between: list[Span] = pauses[first:stop] if last is not None else []
                words[at] = replace(word, pauses=tuple(map(_mark, between)))
                last = word.start
            at += 1
    return transcript.with_words(words)


def _mark(pause: Span) -> str:
    minutes, seconds = divmod(round(pause.duration, 3), 60)
    return f"({minutes:.0f}:{seconds:06.3f})" if minutes else f"({round(seconds, 3)})"


def _tiers(turn: Turn, language: str | None) -> Iterator[str]:
    """A line for each utterance. Where only the turn has times, they share them out by length."""
    utterances = [[x for x in each if coded(x, language)] for each in turn.utterances]
    utterances = list(filter(None, utterances)) or [[]]
    for words, span in zip(utterances, _shares(turn, utterances), strict=True):
        last = words[-1].text[-3:] if words else ""
        end = "?" if {*"?？؟"} & {*last} else "!" if {*"!！"} & {*last} else "."
        line = " ".join(encoded(words, partial(_with_comma, language))).removesuffix(" ,")
        yield f"*{_CODES[turn.speaker]}:\t{line or 'xxx'} {end}{_bullet(span)}"
        whole = [word for word in words if word.kind != "fragment"]
        if extent(whole):
            timed = (coded(word, language) + _bullet(span_of(word)) for word in whole)
            yield f"%wor:\t{' '.join(timed)} {end}"


def _shares(turn: Turn, utterances: Sequence[Sequence[Word]]) -> list[Span | None]:
    if (span := span_of(turn)) is None or len(utterances) == 1:
        return [span] * len(utterances)
    sizes = [0, *accumulate(map(len, utterances))]
    edges = [span.start + span.duration * size / sizes[-1] for size in sizes]
    return [Span(*pair) for pair in pairwise(edges)]


def _with_comma(language: str | None, word: Word) -> str:
    has_comma = word.text.endswith((",", "，")) and not word.retraced
    return coded(word, language) + (" ," if has_comma else "")


def _bullet(span: Span | None) -> str:
    return f" \x15{round(span.start * 1000)}_{round(span.end * 1000)}\x15" if span else ""
