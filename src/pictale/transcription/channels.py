"""Two microphones: finds whether the channels of a recording carry different speakers."""

from collections.abc import Mapping

import numpy as np

from pictale.arrays import Floats, Mask
from pictale.audio.decoding import LEVEL_SECONDS
from pictale.audio.frames import noise_level, runs
from pictale.spans import Span, Spans, merged, total, within, without
from pictale.transcription.diarization import (
    Diarization,
    speaks_most,
    unclear,
    viterbi,
    with_silences,
)

_LEAST_CONTRAST_DB = 10
"""Between the two speakers, in how much louder one channel is than the other."""
_AUDIBLE_DB, _OWN_DB = 8, 3
_LEAST_SECONDS, _CHANGE_COST = 0.4, 0.1
_CLEAR_VOTE = 0.3


def speech_by_channel(levels: Floats, speech: Spans) -> dict[int, Spans]:
    """From frames × channels in decibels. Empty unless two channels each have their own speaker."""
    if levels.ndim < 2 or levels.shape[1] < 2 or not speech:
        return {}
    pair = np.sort(np.argsort(np.quantile(levels, 0.99, axis=0))[-2:])
    left, right = levels[:, pair].T
    middles = (np.arange(len(levels)) + 0.5) * LEVEL_SECONDS
    is_heard = np.maximum(left - noise_level(left), right - noise_level(right)) > _AUDIBLE_DB
    is_heard &= are_inside(middles, speech)
    if (sides := _sides(left[is_heard], right[is_heard])) is None:
        return {}
    middle, contrast = sides
    # A voice's echo is equally loud in both, so loud frames count most.
    loudness = np.maximum(left, right) - np.median(np.maximum(left, right)[is_heard])
    gains = ((right - left - middle) / contrast * 2).clip(-1, 1) * 10 ** (loudness.clip(max=0) / 40)
    costs = (_CHANGE_COST * is_heard[1:]).tolist()
    is_right = viterbi((gains * is_heard * LEVEL_SECONDS).tolist(), costs)
    own = within(
        speech, (Span(a, b) for a, b in (np.transpose(runs(is_right)) * LEVEL_SECONDS).tolist())
    )
    return {int(pair[0]): without(speech, own), int(pair[1]): own}


def by_microphone(channels: Mapping[int, Spans], by_voice: Diarization) -> Diarization:
    """The participant's channel is as the voices suggest, or else the one that says most."""
    channel = own_channel(channels, by_voice.interviewer)
    if channel is None:
        channel = speaks_most({channel: total(spans) for channel, spans in channels.items()})
    speech = merged(span for spans in channels.values() for span in spans)
    if channel is None:
        return unclear(speech)
    return Diarization(with_silences(without(speech, channels[channel]), speech))


def own_channel(channels: Mapping[int, Spans], interviewer: Spans) -> int | None:
    """The one that is clearly less the interviewer's, if any is."""
    shares = {x: total(within(own, interviewer)) / (total(own) or 1) for x, own in channels.items()}
    is_clear = shares and max(shares.values()) - min(shares.values()) >= _CLEAR_VOTE
    return min(shares, key=shares.__getitem__) if is_clear else None


def are_inside(times: Floats, spans: Spans) -> Mask:
    edges = [time for span in spans for time in (span.start, span.end)]
    return np.asarray(np.searchsorted(edges, times) % 2 == 1)


def _sides(left: Floats, right: Floats) -> tuple[float, float] | None:
    """The middle between the two modes of the channels' difference, and how far apart they are."""
    difference = right - left
    if len(difference) * LEVEL_SECONDS < 2 * _LEAST_SECONDS:
        return None
    middle = float(np.quantile(difference, [0.005, 0.995]).mean())
    for _ in range(8):
        is_right: Mask = difference > middle
        if min(is_right.sum(), (~is_right).sum()) * LEVEL_SECONDS < _LEAST_SECONDS:
            return None
        low, high = np.median(difference[~is_right]), np.median(difference[is_right])
        middle = float(low + high) / 2
    # One voice that grows softer also moves the difference, but is then louder in neither.
    gains = (
        np.median(x[own]) - np.median(x[~own]) for x, own in ((left, ~is_right), (right, is_right))
    )
    is_two = high - low >= _LEAST_CONTRAST_DB and min(gains) >= _OWN_DB
    return (middle, float(high - low)) if is_two else None
