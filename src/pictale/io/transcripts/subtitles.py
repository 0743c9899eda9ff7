"""Subtitles: WebVTT, as meeting software saves it, and SubRip."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pictale.io.transcripts.dialogue import as_dialogue
from pictale.io.transcripts.labels import labelled
from pictale.io.transcripts.lines import Line, seconds_at
from pictale.io.transcripts.notation import write_words
from pictale.io.transcripts.speakers import role_of
from pictale.io.transcripts.turns import LATEST, FormatError, sentences, span_of, turn_of
from pictale.records import Recording, Transcript, Turn, Word
from pictale.spans import Span
from pictale.text.words import tidy

_VOICE = re.compile(r"<v(?:\.[^\s>]+)?\s+([^<>]+)>", re.IGNORECASE)
_STYLING = re.compile(
    r"</?(?:[biuvc]|font|lang|ruby|rt)(?:[. ][^<>]*=[^<>]*|\.\S*?)?>(?! ?\[/)|\{\\[^{}]*\}"
)
_NO_CUE = re.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION|$)")
_LONGEST_CUE = 80
"""Characters: two lines of a subtitle."""
_BREAK_SECONDS = 1.0

_Cue = tuple[Span, str]


def parse_webvtt(text: str, recording: Recording) -> Transcript:
    import webvtt

    try:
        captions = webvtt.from_string(text.lstrip()).captions
    except Exception as error:  # It has an exception for each kind of fault.
        raise FormatError(f"is not WebVTT: {error}") from None
    # The library passes over what is no cue.
    read = {line.strip() for each in captions for line in each.lines}
    for block in re.split(r"\n\s*\n", text):
        last = block.strip().split("\n")[-1].strip()
        if not (_NO_CUE.match(block) or last in read or "-->" in last):
            raise FormatError(f"has text without times that can be read: '{last[:60]}'")
    cues = (
        (Span(*map(seconds_at, (x.start, x.end))), _voice(x.identifier) + "\n".join(x.lines))
        for x in captions
    )
    return _transcript(cues, recording)


def parse_subrip(text: str, recording: Recording) -> Transcript:
    import srt

    try:
        found = list(srt.parse(re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text)))
    except (srt.SRTParseError, ValueError, OverflowError) as error:
        opening = tidy(getattr(error, "unmatched_content", ""))[:60]
        raise FormatError(f"is not SubRip, at '{opening}': a cue opens with its times") from None
    cues = ((Span(x.start.total_seconds(), x.end.total_seconds()), x.content) for x in found)
    return _transcript(cues, recording)


def render(transcript: Transcript, recording: Recording) -> str:
    cues = []
    now = 0.0
    said = (cue for each in sentences(transcript.turns) if each.words for cue in _cues(each))
    for number, cue in enumerate(said, start=1):
        span = span_of(cue) or Span(now, now)  # A cue must have times, if only empty ones.
        now, text = span.end, write_words(cue.words, transcript.language)
        is_alone = cue.speaker == "participant" and not re.search("[:：]", text)
        who = "" if is_alone else f"{cue.speaker.capitalize()}: "
        cues.append(f"{number}\n{_clock(span.start)} --> {_clock(span.end)}\n{who}{text}\n\n")
    return "".join(cues)


def _voice(identifier: str | None) -> str:
    """Webex names the speaker in the cue's identifier."""
    name = re.search(r'"([^"<>]+)"', identifier or "")
    return f"<v {name[1]}>" if name else ""


def _transcript(cues: Iterable[_Cue], recording: Recording) -> Transcript:
    lines = []
    for number, (span, text) in enumerate(cues, start=1):
        if "-->" in text or not 0 <= span.start <= span.end <= LATEST:
            raise FormatError(f"has times that cannot be right, in or after cue {number}")
        names = [None, *_VOICE.findall(text)]
        for name, said in zip(names, _VOICE.split(text)[::2], strict=True):
            rows = filter(
                None, (tidy(html.unescape(_STYLING.sub("", x))) for x in said.split("\n"))
            )
            lines += [
                Line(number, x, name and tidy(name), span if span.duration else None) for x in rows
            ]
    return as_dialogue(list(_with_participant(labelled(lines, recording))), recording)


def _with_participant(lines: Sequence[Line]) -> Iterator[Line]:
    """Where only the interviewer is named as a rule, a cue without a name is the participant's."""
    openings = {line.number: line for line in reversed(lines)}
    others = [x for x in openings.values() if x.name and role_of(x.name) != "interviewer"]
    is_implied = all(x.name == "Participant" and re.search("[:：]", x.text) for x in others)
    for line in lines:
        is_theirs = is_implied and not line.name and openings[line.number] is line
        yield replace(line, name="Participant") if is_theirs else line


def _cues(utterance: Turn) -> Iterator[Turn]:
    """An utterance in pieces short enough to read, if its words have times."""
    words = [*utterance.words[:-1], replace(utterance.words[-1], final=True)]
    if not all(map(span_of, words)):
        yield replace(utterance, words=tuple(words))
        return
    cue: list[Word] = []
    for word in words:
        if cue and _is_full(cue, word):
            yield turn_of(cue)
            cue = []
        cue.append(word)
    yield turn_of(cue)


def _is_full(cue: list[Word], following: Word) -> bool:
    silence = (following.start or 0.0) - (cue[-1].end or 0.0)
    length = sum(len(word.text) + 1 for word in (*cue, following))
    return silence > _BREAK_SECONDS or length > _LONGEST_CUE


def _clock(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{milliseconds:03}"
