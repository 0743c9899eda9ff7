"""Turns and pauses: what follows from where there is speech, and which is the interviewer's."""

from itertools import groupby

from pictale.records import Speaker, Turn
from pictale.spans import Spans, gaps, hull, merged, untouched, without

SHORTEST_PAUSE = 0.25
"""Seconds. A shorter silence belongs to articulation."""
_SLIVER = 0.1
"""Seconds. Speaker times and voice activity disagree by this much at the edge of a turn."""


def speech_by_speaker(speech: Spans, interviewer: Spans) -> dict[Speaker, Spans]:
    """Whatever is not the interviewer's is the participant's."""
    theirs = set(without(speech, interviewer))
    slivers = [part for part in theirs - set(speech) if part.duration < _SLIVER]
    participant = merged(theirs.difference(slivers))
    return {"participant": participant, "interviewer": without(speech, participant)}


def find_turns(speech: Spans, interviewer: Spans) -> tuple[Turn, ...]:
    """The stretches in which one of them has the floor."""
    shares = speech_by_speaker(speech, interviewer)
    spoken = sorted(
        ((x, who) for who in shares for x in shares[who]), key=lambda each: each[0].start
    )
    floors = ((who, hull(span for span, _ in run)) for who, run in groupby(spoken, lambda s: s[1]))
    return tuple(Turn(span.start, span.end, who) for who, span in floors)


def find_pauses(speech: Spans, interviewer: Spans) -> Spans:
    """The participant's silences, other than those in which the interviewer speaks."""
    silences = untouched(gaps(speech_by_speaker(speech, interviewer)["participant"]), interviewer)
    return tuple(gap for gap in silences if gap.duration >= SHORTEST_PAUSE)
