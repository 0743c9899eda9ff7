"""SubRip subtitles, for checking a transcript in a media player."""

from collections.abc import Iterator

from pictale.io.transcripts.utterances import Utterance, span_of, utterances_of
from pictale.records import Transcript, Word
from pictale.spans import Span

_LONGEST_CUE = 80
"""Characters: two lines of a subtitle."""
_BREAK_SECONDS = 1.0


def render(transcript: Transcript, name: str) -> str:
    cues = []
    now = 0.0
    said = (cue for each in utterances_of(transcript) if each.words for cue in _cues(each))
    for number, cue in enumerate(said, start=1):
        span = span_of(cue.turn) or Span(now, now)  # A cue must have times, if only empty ones.
        now = span.end
        who = "Interviewer: " if cue.turn.speaker == "interviewer" else ""
        cues.append(f"{number}\n{_clock(span.start)} --> {_clock(span.end)}\n{who}{cue.text}\n\n")
    return "".join(cues)


def _cues(utterance: Utterance) -> Iterator[Utterance]:
    """An utterance in pieces short enough to read, if its words have times."""
    if not all(map(span_of, utterance.words)):
        yield utterance
        return
    cue: list[Word] = []
    for word in utterance.words:
        if cue and _is_full(cue, word):
            yield Utterance.of_words(cue)
            cue = []
        cue.append(word)
    yield Utterance.of_words(cue)


def _is_full(cue: list[Word], following: Word) -> bool:
    silence = (following.start or 0.0) - (cue[-1].end or 0.0)
    length = sum(len(word.text) + 1 for word in (*cue, following))
    is_sentence = cue[-1].text.endswith(tuple(".?!。？！"))
    return is_sentence or silence > _BREAK_SECONDS or length > _LONGEST_CUE


def _clock(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{milliseconds:03}"
