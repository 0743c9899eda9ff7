"""Who is the interviewer, and what follows from that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from pictale.records import Span
from pictale.transcript import Flag, Speaker, Turn
from pictale.transcription.activity import SHORTEST_PAUSE
from pictale.transcription.spans import Spans, gaps, hull, merged, untouched, without

T = TypeVar("T")
Voiceprint = tuple[float, ...]

_CLEAR_SHARE = 0.6
_SLIVER = 0.1
"""Seconds. Speaker times and voice activity disagree by this much at the edge of a turn."""


@dataclass(frozen=True)
class Roles:
    """Whatever is not the interviewer's is the participant's."""

    interviewer: Spans = ()
    flags: tuple[Flag, ...] = ()
    kept_voice: Voiceprint = ()
    removed_voices: tuple[Voiceprint, ...] = ()

    def share(self, speech: Spans) -> dict[Speaker, Spans]:
        """Each one's part of the speech."""
        theirs = set(without(speech, self.interviewer))
        slivers = [part for part in theirs - set(speech) if part.duration < _SLIVER]
        participant = merged(theirs.difference(slivers))
        return {"participant": participant, "interviewer": without(speech, participant)}

    def turns(self, speech: Spans) -> tuple[Turn, ...]:
        """The stretches in which one of them has the floor."""
        spoken = [(span, who) for who, spans in self.share(speech).items() for span in spans]
        spoken.sort(key=lambda each: each[0].start)
        runs = (
            (who, hull(span for span, _ in run)) for who, run in groupby(spoken, lambda s: s[1])
        )
        return tuple(Turn(span.start, span.end, who) for who, span in runs)

    def pauses(self, speech: Spans) -> Spans:
        """The participant's silences, other than those in which the interviewer speaks."""
        silences = untouched(gaps(self.share(speech)["participant"]), self.interviewer)
        return tuple(gap for gap in silences if gap.duration >= SHORTEST_PAUSE)


def speaks_most(seconds: Mapping[T, float]) -> T | None:
    """The one who clearly speaks most, if anyone does."""
    most = max(seconds, key=seconds.__getitem__)
    return most if seconds[most] >= _CLEAR_SHARE * sum(seconds.values()) else None


def unclear(speech: Sequence[Span]) -> Roles:
    """Nothing is removed, and someone should listen."""
    whole = hull(speech)
    return Roles(flags=(Flag("unclear_speakers", whole.start, whole.end),))
