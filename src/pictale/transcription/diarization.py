"""Speaker diarization: tells the interviewer from the participant by their voices.

Voices are compared by their *separation*: the squared distance between the means of two groups of
unit vectors, less what the scatter within the groups would give alone. So a noisy room, which
makes all vectors alike, and a small group, whose mean is unsure, do not move it much.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from pictale.audio import Samples
from pictale.audio.frames import excerpt, variety
from pictale.spans import (
    Flag,
    Span,
    Spans,
    around,
    divided,
    gaps,
    hull,
    merged,
    total,
    untouched,
    widened,
    within,
    without,
)
from pictale.transcription.speaker_encoder import Vectors, embed, unit

LEAST_SPEECH = 6.0
"""Seconds. Less than this cannot show what one voice is like and that another differs."""

_UTTERANCE_GAP = 0.35
_SHORTEST_PIECE, _LONGEST_PIECE = 0.9, 1.8
"""Seconds of speech that can stand for a voice."""
_OTHER_VOICE, _OTHER_VOICE_ALONE, _MAYBE_OTHER = 0.3, 0.4, 0.2
"""Separations. Two people's voices lie about 0.4 apart, and 19 pairs in 20 more than 0.2."""
_ONE_VOICE = 0.62
"""The mean cosine between the pieces of one voice is about 0.7, and hardly ever below this."""
_STEP, _CONTEXT = 0.4, 1.2
"""Once the voices are known, each step is judged by the seconds of speech around it."""
_CHANGE_COST, _CHANGE_COST_AT_PAUSE, _REMOVAL_COST = 0.15, 0.03, 0.02
"""In cosines. Speakers change mostly at pauses, and a tie goes to the participant."""

_CLEAR_SHARE = 0.6

T = TypeVar("T")
Pieces = list[int]
"""Some pieces of speech, by their index."""
Voiceprint = tuple[float, ...]


@dataclass(frozen=True)
class Diarization:
    interviewer: Spans = ()
    flags: tuple[Flag, ...] = ()
    kept_voice: Voiceprint = ()
    removed_voices: tuple[Voiceprint, ...] = ()


def diarize(samples: Samples, speech: Spans) -> Diarization:
    """Find the speech that is not the main voice's, in seconds from the first sample."""
    pieces = _telling_pieces(samples, speech)
    if len(pieces) < 3:
        return Diarization()
    vectors = embed([excerpt(samples, piece) for piece in pieces])
    main, others, doubtful = _voices(vectors)
    kept = [index for group in (main, *doubtful) for index in group]
    seconds = [total(pieces[i] for i in group) for group in (main, *others, *doubtful)]
    if speaks_most(dict(enumerate(seconds))) != 0 or _likeness(vectors[kept]) < _ONE_VOICE:
        return unclear(speech)
    centres = unit(np.stack([vectors[group].mean(axis=0) for group in (kept, *others)]))
    suspect = merged((pieces[i] for group in doubtful for i in group), _UTTERANCE_GAP)
    return Diarization(
        _turns(_trace(samples, speech, centres), speech) if others else (),
        tuple(Flag("possible_interviewer", span.start, span.end) for span in suspect),
        _voiceprint(centres[0]),
        tuple(map(_voiceprint, centres[1:])),
    )


def speaks_most(seconds: Mapping[T, float]) -> T | None:
    """The one who clearly speaks most, if anyone does."""
    most = max(seconds, key=seconds.__getitem__)
    return most if seconds[most] >= _CLEAR_SHARE * sum(seconds.values()) else None


def unclear(speech: Sequence[Span]) -> Diarization:
    """Nothing is removed, and someone should listen."""
    whole = hull(speech)
    return Diarization(flags=(Flag("unclear_speakers", whole.start, whole.end),))


def _telling_pieces(samples: Samples, speech: Spans) -> list[Span]:
    """A short word, or a held "uh", is as unlike its speaker as another person is."""
    utterances = merged(speech, _UTTERANCE_GAP)
    pieces = [p for each in utterances for p in divided(each, _LONGEST_PIECE)]
    varieties = {p: variety(excerpt(samples, p)) for p in pieces if p.duration >= _SHORTEST_PIECE}
    usual = np.median(list(varieties.values()) or 0.0)
    return [piece for piece, value in varieties.items() if value >= 0.6 * usual]


def _voices(vectors: Vectors) -> tuple[Pieces, list[Pieces], list[Pieces]]:
    """The main voice, the other voices, and groups that may be either."""
    from scipy.cluster.hierarchy import linkage, to_tree

    others: list[Pieces] = []
    doubtful: list[Pieces] = []
    main: Pieces = []
    node = to_tree(linkage(vectors, "average", "cosine"))
    # Walk down the tree's heavier side for as long as what branches off may be someone else.
    while node.count > 2:
        branch, node = sorted([node.left, node.right], key=lambda child: child.count)
        group = branch.pre_order()
        distance = _separation(vectors[node.pre_order()], vectors[group])
        if node.count > 3 and distance >= (_OTHER_VOICE if len(group) > 1 else _OTHER_VOICE_ALONE):
            others.append(group)
        elif distance >= (_MAYBE_OTHER if len(group) > 2 else _OTHER_VOICE):
            doubtful.append(group)
        else:
            main += group
            if len(group) > 2:
                break
    return main + node.pre_order(), others, doubtful


def _separation(larger: Vectors, smaller: Vectors) -> float:
    inside = _likeness(larger) + _likeness(smaller if len(smaller) > 1 else larger)
    return inside - 2 * float(larger.mean(axis=0) @ smaller.mean(axis=0))


def _likeness(vectors: Vectors) -> float:
    """The mean cosine between two different ones."""
    count, summed = len(vectors), vectors.sum(axis=0)
    return (float(summed @ summed) - count) / (count * (count - 1))


def _trace(samples: Samples, speech: Spans, centres: Vectors) -> list[Span]:
    """The speech that is nearer to another voice than to the first, in fine steps."""
    steps, sounds = [], []
    for utterance in merged(speech, _UTTERANCE_GAP):
        spoken = within(around(speech, utterance), [utterance])
        for step in (part for each in spoken for part in divided(each, _STEP)):
            middle = (step.start + step.end) / 2
            start = max(min(middle - _CONTEXT / 2, utterance.end - _CONTEXT), utterance.start)
            steps.append(step)
            sounds.append(excerpt(samples, Span(start, min(start + _CONTEXT, utterance.end))))
    nearness = embed(sounds) @ centres.T
    gains = nearness[:, 1:].max(axis=1) - nearness[:, 0] - _REMOVAL_COST
    costs = [
        _CHANGE_COST_AT_PAUSE if after.start - before.end > _UTTERANCE_GAP else _CHANGE_COST
        for before, after in pairwise(steps)
    ]
    chosen = viterbi(gains.tolist(), costs)
    return [step for step, is_other in zip(steps, chosen, strict=True) if is_other]


def viterbi(gains: Sequence[float], costs: Sequence[float]) -> list[bool]:
    """Which gains to take, if each change between taking and leaving has its cost."""
    leads = [gains[0]]
    for gain, cost in zip(gains[1:], costs, strict=True):
        leads.append(gain + max(-cost, min(leads[-1], cost)))
    taken = [leads[-1] > 0]
    for lead, cost in zip(leads[-2::-1], costs[::-1], strict=True):
        taken.append(taken[-1] if abs(lead) <= cost else lead > 0)
    return taken[::-1]


def _turns(theirs: Sequence[Span], speech: Spans) -> Spans:
    """The interviewer's speech, with its soft edges and the silences inside their turns."""
    participant = without(speech, theirs)
    silences = untouched(gaps(theirs), participant)
    return without(widened([*theirs, *silences], 0.1), participant)


def _voiceprint(vector: Vectors) -> Voiceprint:
    return tuple(round(value, 4) for value in vector.tolist())
