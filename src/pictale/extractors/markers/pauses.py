"""When the participant has the floor, and how they pause. NaN is what the times do not tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import stdev

from pictale.extractors.markers.wording import mean, ratio
from pictale.io.transcripts.notation import pause_seconds
from pictale.io.transcripts.turns import by_speaker, span_of
from pictale.records import Speaker, Transcript, Turn, Word
from pictale.spans import Span, Spans, merged, total, within, without

_Said = Sequence[Word | Turn]
_ALL_TIME = Span(-math.inf, math.inf)


@dataclass(frozen=True)
class Timing:
    """The participant's time, in seconds."""

    seconds: float = math.nan
    """With their pauses, and without the interviewer's turns or the silence around those."""
    latency: float = math.nan
    pauses: tuple[float, ...] | None = None
    """None if no pause is known, which is not to say that there was none. NaN is an untimed one."""
    runs: float = math.nan
    """How many stretches of speech the pauses and the interviewer divide it into."""

    def per_minute(self, count: float) -> float:
        return 60 * ratio(count, self.seconds)

    def paused(self) -> float:
        return math.nan if self.pauses is None else sum(self.pauses)

    def pause_count(self, shortest: float = 0.0) -> float:
        if self.pauses is None or (shortest and math.isnan(self.paused())):
            return math.nan
        return sum(not pause < shortest for pause in self.pauses)

    def pause_mean(self) -> float:
        return mean(self.pauses or ())

    def pause_deviation(self) -> float:
        return (
            stdev(self.pauses)
            if self.pauses and self.pauses[1:] and self.paused() >= 0
            else math.nan
        )


def timing_of(transcript: Transcript, window: Span | None) -> Timing:
    """What the times of the words, or else of the turns, tell."""
    said = _finest_times(transcript)
    placed = _placed(said, window or _ALL_TIME)
    prompts = merged(_spans([*(placed or ()), *transcript.turns], "interviewer"))
    speech = without(_spans(placed or (), "participant"), [*prompts, *transcript.pauses])
    floor, marked = _floor(speech, prompts), _marked(transcript)
    if not floor:
        floors = sum(run[0].speaker == "participant" for run in by_speaker(transcript.turns))
        return Timing(pauses=marked, runs=floors + len(marked)) if marked else Timing()
    latency = _latency(floor[0].start, prompts, window) if _opens_timed(said) else math.nan
    if window is None and not transcript.pauses:
        return Timing(total(floor), latency, marked or None, len(floor) + (len(marked) or math.nan))
    pauses = within(transcript.pauses, floor)
    # Times are given to the millisecond, and 4.1 - 2.1 falls just short of 2.
    lengths = tuple(round(pause.duration, 6) for pause in pauses)
    return Timing(total(floor), latency, lengths, len(floor) + len(pauses))


def _marked(transcript: Transcript) -> tuple[float, ...]:
    """The lengths of the pauses that a transcriber marked."""
    marks = (mark for x in transcript.words if x.speaker == "participant" for mark in x.pauses)
    return tuple(pause_seconds(mark) for mark in marks)


def _finest_times(transcript: Transcript) -> _Said:
    """A turn's words if any has times, with those that have none placed inside the turn."""
    has_word_times = any(map(_is_timed, transcript.words))
    said: list[Word | Turn] = []
    for turn in transcript.turns:
        if any(map(_is_timed, turn.words)):
            said += _placed(turn.words, span_of(turn) or _ALL_TIME) or turn.words
        elif turn.words or not has_word_times:
            said.append(turn)
    return said


def _placed(said: _Said, window: Span) -> _Said | None:
    """What has no times fills the gap between its neighbours. None if that cannot place it."""
    placed: list[Word | Turn] = []
    runs = [list(run) for _, run in groupby(said, _is_timed)]
    for index, run in enumerate(runs):
        if _is_timed(run[0]):
            placed += run
            continue
        start = runs[index - 1][-1].end if index else window.start
        end = runs[index + 1][0].start if index + 1 < len(runs) else window.end
        speakers = {each.speaker for each in run}
        is_open_ended = start == -math.inf or end == math.inf
        if len(speakers) > 1 or (is_open_ended and "participant" in speakers):
            return None
        if not is_open_ended:
            placed.append(Turn(start, end, run[0].speaker))
    return placed


def _floor(speech: Spans, prompts: Spans) -> Spans:
    """From the participant's first sound to their last, between one prompt and the next."""
    own = set(speech)
    in_order = sorted(speech + prompts, key=lambda span: span.start)
    runs = (list(run) for is_own, run in groupby(in_order, own.__contains__) if is_own)
    return tuple(Span(run[0].start, run[-1].end) for run in runs)


def _latency(onset: float, prompts: Spans, window: Span | None) -> float:
    cues = [prompt.end for prompt in prompts if prompt.end <= onset]
    if window:
        cues.append(min(window.start, onset))
    return onset - max(cues, default=math.nan)


def _opens_timed(said: _Said) -> bool:
    first = next(index for index, each in enumerate(said) if each.speaker == "participant")
    return all(map(_is_timed, said[max(first - 1, 0) : first + 1]))


def _spans(said: _Said, speaker: Speaker) -> list[Span]:
    return [
        Span(each.start, each.end)
        for each in said
        if each.speaker == speaker and each.start is not None and each.end is not None
    ]


def _is_timed(said: Word | Turn) -> bool:
    return said.start is not None and said.end is not None
