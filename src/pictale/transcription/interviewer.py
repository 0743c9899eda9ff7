"""Finds the interviewer in each recording of a study, so that their speech can be removed."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from pictale.audio.frames import conditioned
from pictale.io.transcripts.turns import extent
from pictale.records import Recording
from pictale.runtime.cache import Cache
from pictale.runtime.executor import Batch, Executor
from pictale.spans import Flag, hull, shifted, total, within
from pictale.transcription.diarization import LEAST_SPEECH, Diarization, diarize
from pictale.transcription.speaker_encoder import ENCODER_NAME, weights, weights_file
from pictale.transcription.speaker_times import beside, from_rttm, from_turns, waits_for_words

_VERSION = 1
"""Raise it whenever the same audio would be diarized otherwise."""
_SAME_VOICE = 0.92
"""The cosine between two voiceprints."""
_AT_ONCE = 256


def find_interviewer(
    batch: Batch[Recording], executor: Executor, *, aligns: bool
) -> Batch[Recording]:
    """From the speaker times that the study supplies, or else from the voices.

    If words will be aligned, a dialogue without times is left to that.
    """
    timed = {name: each for name, each in batch.done.items() if _has_speaker_times(each)}
    untimed = {
        name: each
        for name, each in batch.done.items()
        if name not in timed and each.sound and total(each.sound.speech) >= LEAST_SPEECH
        if not (aligns and waits_for_words(each))
    }
    if untimed and not weights_file().exists():
        executor.progress.note("Fetching the speaker encoder (16 MB). This happens once.")
        weights(weights_file())  # Here, since a cluster's workers may have no internet.
    supplied = executor.here().map("Reading speaker times", _from_speaker_times, timed)
    heard = executor.map("Telling voices apart", partial(_from_voices, executor.cache), untimed)
    # Loose files do not say whose they are, so a voice in two of them proves nothing.
    owners = {name: person for name in heard.done if (person := batch.done[name].participant)}
    suspects, found = recurring(heard.done, owners), supplied.then(heard)
    done = {
        name: _diarized(batch.done[name], x, name in suspects) for name, x in found.done.items()
    }
    done |= {
        name: _beside_transcript(done.get(name, x))
        for name, x in batch.done.items()
        if name not in timed
    }
    return batch.then(Batch({x: done[x] for x in batch.done if x in done}, found.failed))


def recurring(found: Mapping[str, Diarization], participants: Mapping[str, str]) -> set[str]:
    """Those whose kept voice is heard with another participant: it may be the examiner's."""
    kept = [name for name in participants if found[name].kept_voice]
    removed = [(name, voice) for name in participants for voice in found[name].removed_voices]
    heard = [*((name, found[name].kept_voice) for name in kept), *removed]
    owners = np.unique([participants[name] for name, _ in heard], return_inverse=True)[1]
    voices = np.array([voice for _, voice in heard], dtype=np.float32)
    suspects: set[str] = set()
    for first in range(0, len(kept), _AT_ONCE):
        rows = np.arange(first, min(first + _AT_ONCE, len(kept)))
        recurs = (voices[rows] @ voices.T >= _SAME_VOICE) & (owners[rows, None] != owners)
        suspects.update(kept[row] for row in rows[recurs.any(axis=1)])
    return suspects


def _has_speaker_times(recording: Recording) -> bool:
    sound, transcript = recording.sound, recording.transcript
    has_turns = sound and transcript and from_turns(transcript, sound.span)
    return bool(sound and (recording.interviewer or recording.speakers or has_turns))


def _from_speaker_times(recording: Recording) -> Diarization:
    assert recording.sound
    if recording.interviewer:  # A corpus's own table has given them.
        return Diarization(recording.interviewer)
    if recording.speakers:
        return from_rttm(recording.speakers, recording, recording.sound.span)
    assert recording.transcript
    return from_turns(recording.transcript, recording.sound.span) or Diarization()


def _from_voices(cache: Cache, recording: Recording) -> Diarization:
    clip, sound = recording.audio, recording.sound
    assert clip
    assert sound
    speech = shifted(sound.speech, -clip.start)
    key = (_VERSION, ENCODER_NAME, sound.digest, speech)
    found = cache.value(
        "voices", key, Diarization, lambda: diarize(conditioned(cache.samples(clip)), speech)
    )
    return replace(
        found,
        interviewer=shifted(found.interviewer, clip.start),
        flags=shifted(found.flags, clip.start),
    )


def _diarized(recording: Recording, found: Diarization, recurs: bool) -> Recording:
    flags = recording.flags + found.flags
    if recurs and recording.sound:
        whole = hull(recording.sound.speech)
        flags += (Flag("recurring_voice", whole.start, whole.end),)
    return replace(recording, interviewer=found.interviewer, flags=flags)


def _beside_transcript(recording: Recording) -> Recording:
    sound, transcript = recording.sound, recording.transcript
    if not (sound and transcript and extent(transcript.turns)) or waits_for_words(recording):
        return recording
    spans = beside(recording.interviewer, transcript, sound.speech)
    return replace(recording, interviewer=within(spans, [sound.span]))
