"""Decides who the participant is in each recording, by the study's examiners and its own voices."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from pictale.spans import Flag, Spans, hull, merged
from pictale.transcription.channels import are_inside, by_microphone
from pictale.transcription.diarization import (
    Diarization,
    Passages,
    is_one_voice,
    other_voices,
    split_of,
    unclear,
    whitening_of,
    with_silences,
)
from pictale.transcription.examiners import Cast, Examiner, Take, find_examiners, is_an_examiner
from pictale.transcription.voices import Voices

_KNOWN_VOICE = 0.3
"""Offsets that the participant's mean holds the very steps that it is compared with."""
_ONE_VOICE = 0.04
_THIRD_VOICE = 0.25
"""The separation that a further voice needs, once the examiner is found."""


@dataclass(frozen=True)
class Heard:
    voices: Voices
    person: str | None
    examiner: str | None = None
    channels: Mapping[int, Spans] = field(default_factory=dict)


def diarize(
    recordings: Mapping[str, Heard],
    samples: Sequence[tuple[str | None, Voices]] = (),
    wanted: Container[str] | None = None,
) -> dict[str, Diarization]:
    """In seconds from each one's first sample. `samples` are of examiners, with their names."""
    whitening = whitening_of([*(x.voices for x in recordings.values()), *(x for _, x in samples)])
    takes = {
        name: Take(Passages.of(each.voices, whitening), each.person, each.examiner)
        for name, each in recordings.items()
    }
    known = []
    for name, voices in samples:
        passages = Passages.of(voices, whitening)
        known.append(Examiner(name, passages.voice(passages.seconds > 0)))
    examiners, casts = find_examiners(takes, known)
    return {
        name: _with_microphones(
            take, recordings[name].channels, _diarized(take, casts.get(name), examiners)
        )
        for name, take in takes.items()
        if wanted is None or name in wanted
    }


def _diarized(take: Take, cast: Cast | None, examiners: Sequence[Examiner]) -> Diarization:
    """The examiner goes first. Of the rest, the participant is the one who clearly says most."""
    voices = take.passages.steps
    speech = merged(voices.spans(voices.seconds > 0))
    alone = Passages.of(voices, whitening_of([voices]))
    is_removed = np.zeros(len(voices.seconds), bool)
    if cast:
        is_removed = take.passages.trace(
            cast.participant, [examiners[cast.examiner].voice], _KNOWN_VOICE
        )
    rest = 2 * alone.seconds_of(is_removed) < alone.seconds
    others, doubtful = other_voices(alone, rest, _THIRD_VOICE if cast else 0.0)
    kept = rest & ~np.any([*others, ~rest], axis=0)
    flags: list[Flag] = []
    if others and not is_one_voice(alone, kept, others):
        flags += unclear(speech).flags
    elif others:
        is_removed |= alone.trace(alone.voice(kept), map(alone.voice, others))
    suspect = merged(voices.spans(doubtful[voices.passage] & ~is_removed), 0.35)
    flags += (Flag("possible_interviewer", span.start, span.end) for span in suspect)
    if kept.any() and is_an_examiner(take.passages.voice(kept), examiners):
        flags.append(Flag("recurring_voice", hull(speech).start, hull(speech).end))
    return Diarization(with_silences(voices.spans(is_removed), speech), tuple(flags))


def _with_microphones(
    take: Take, channels: Mapping[int, Spans], by_voice: Diarization
) -> Diarization:
    """They decide, unless both hear one voice, as when someone turns from one to the other."""
    if not channels:
        return by_voice
    middles = take.passages.steps.times.mean(axis=1)
    is_first = are_inside(middles, channels[min(channels)])
    first = 2 * take.passages.seconds_of(is_first) > take.passages.seconds
    is_one = (
        min(first.sum(), (~first).sum()) > 1
        and split_of(take.passages, first, take.everything).separation < _ONE_VOICE
    )
    return by_voice if is_one else by_microphone(channels, by_voice)
