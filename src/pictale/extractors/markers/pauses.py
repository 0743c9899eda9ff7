"""When the participant has the floor, and how they pause. NaN is what the times do not tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import stdev

from pictale.extractors.markers.wording import mean, ratio
from pictale.records import Speaker, Transcript, Turn, Word
from pictale.spans import Span, Spans, merged, total, within, without

LONG_PAUSE = 2.0

_Said = Sequence[Word | Turn]
_ALL_TIME = Span(-math.inf, math.inf)


@dataclass(frozen=True)
class Timing:
    """The participant's time, in seconds."""

    seconds: float = math.nan
    """With their pauses, and without the interviewer's turns or the silence around those."""
    latency: float = math.nan
    pauses: tuple[float, ...] | None = None
    """None if no pause is known, which is not to say that there was none."""
    runs: float = math.nan
    """How many stretches of speech the pauses and the interviewer divide it into."""

    def per_minute(self, count: float) -> float:
        return 60 * ratio(count, self.seconds)

    def paused(self) -> float:
        return math.nan if self.pauses is None else sum(self.pauses)

    def pause_count(self, shortest: float = 0.0) -> float:
        return math.nan if self.pauses is None else sum(p >= shortest for p in self.pauses)

    def pause_mean(self) -> float:
        return mean(self.pauses or ())

    def pause_deviation(self) -> float:
        return stdev(self.pauses) if self.pauses and len(self.pauses) > 1 else math.nan


def timing_of(transcript: Transcript, window: Span | None) -> Timing:
    """What the times of the words, or else of the turns, tell."""
    said = _finest_times(transcript)
    placed = _placed(said, window or _ALL_TIME)
    if placed is None:
        return Timing()
    prompts = merged(_spans([*placed, *transcript.turns], "interviewer"))
    speech = without(_spans(placed, "participant"), [*prompts, *transcript.pauses])
    floor = _floor(speech, prompts)
    if not floor:
        return Timing()
    latency = _latency(floor[0].start, prompts, window) if _opens_timed(said) else math.nan
    if window is None and not transcript.pauses:
        return Timing(total(floor), latency)
    pauses = within(transcript.pauses, floor)
    # Times are given to the millisecond, and 4.1 - 2.1 falls just short of 2.
    lengths = tuple(round(pause.duration, 6) for pause in pauses)
    return Timing(total(floor), latency, lengths, len(floor) + len(pauses))


def _finest_times(transcript: Transcript) -> _Said:
    if transcript.words and all(map(_is_timed, transcript.words)):
        return transcript.words
    return transcript.turns or transcript.words or [Turn(None, None, "participant")]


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
