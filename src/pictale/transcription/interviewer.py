"""Finds the interviewer in each recording of a study, so that their speech can be removed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from pictale.audio.frames import conditioned
from pictale.errors import InputError, RecordingError
from pictale.io.transcripts.turns import extent
from pictale.records import Clip, Problem, Recording
from pictale.runtime.cache import Cache
from pictale.runtime.executor import Batch, Executor
from pictale.spans import shifted, total, within
from pictale.transcription.casting import Heard, diarize
from pictale.transcription.channels import by_microphone
from pictale.transcription.diarization import LEAST_SPEECH, Diarization
from pictale.transcription.sound import describe_sound
from pictale.transcription.speaker_encoder import ENCODER_NAME, weights, weights_file
from pictale.transcription.speaker_times import beside, from_rttm, from_turns, waits_for_words
from pictale.transcription.voices import Voices, describe_voices

_VERSION = 2
"""Raise it whenever the same audio would give other vectors."""
_LEAST_SAMPLE = 3.0
"""Seconds of speech."""
_DOUBTS = {
    "recurring_voice": "only the examiner seems to speak",
    "unclear_speakers": "it is unclear who the participant is, so nothing was removed",
}


def find_interviewer(
    batch: Batch[Recording], executor: Executor, study: Sequence[Recording] = (), *, aligns: bool
) -> Batch[Recording]:
    """From the speaker times that the study supplies, or else from its microphones and voices.

    If words will be aligned, a dialogue without times is left to that. `study` is all of it.
    """
    timed = {name: each for name, each in batch.done.items() if _has_speaker_times(each)}
    untimed = {
        name: each
        for name, each in batch.done.items()
        if name not in timed and each.sound and each.sound.speech
        if not (aligns and waits_for_words(each))
    }
    supplied = executor.here().map("Reading speaker times", _from_speaker_times, timed)
    heard = _from_voices(untimed, study or list(batch.done.values()), executor) if untimed else {}
    done = {name: _diarized(batch.done[name], x) for name, x in supplied.done.items()}
    done |= {name: _by_ear(x, heard.get(name)) for name, x in untimed.items()}
    executor.note(*_warnings(done.values()))
    return batch.then(Batch(done, supplied.failed))


def _warnings(recordings: Iterable[Recording]) -> Iterator[Problem]:
    for each in recordings:
        faults = [_DOUBTS[flag.kind] for flag in each.flags if flag.kind in _DOUBTS]
        if each.examiner_sample and not each.interviewer:
            faults.append("the voice of the examiner_sample was not found, so nothing was removed")
        for fault in faults:
            yield Problem(
                each.origin or each.name,
                f"in {each.name}, {fault}",
                False,
                f"in a recording, {fault}",
            )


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


def _from_voices(
    wanted: Mapping[str, Recording], study: Sequence[Recording], executor: Executor
) -> dict[str, Diarization]:
    """All of the study is heard, so that the result does not depend on which part is wanted."""
    samples = {(x.examiner_sample, x.details.get("examiner")) for x in study if x.examiner_sample}
    everyone = {each.name: each for each in study if each.audio and each.participant} | {**wanted}
    is_short = all(total(x.sound.speech) < LEAST_SPEECH for x in wanted.values() if x.sound)
    if is_short and not samples and len({each.person for each in everyone.values()}) < 2:
        return {}
    if not weights_file().exists():
        executor.progress.note("Fetching the speaker encoder (16 MB). This happens once.")
        weights(weights_file())  # Here, since a cluster's workers may have no internet.
    clips = {name: each.audio for name, each in sorted(everyone.items()) if each.audio}
    voices = executor.map("Telling voices apart", partial(_voices, executor.cache), clips).done
    heard = {name: _heard(everyone[name], found) for name, found in voices.items() if found}
    known = [(name, _sample(executor.cache, Clip(path))) for path, name in sorted(samples, key=str)]
    found = diarize(heard, known, wanted) if heard else {}
    return {
        name: Diarization(shifted(each.interviewer, start), shifted(each.flags, start))
        for name, each in found.items()
        for start in [clips[name].start]
    }


def _heard(recording: Recording, voices: Voices) -> Heard:
    sound = recording.sound
    channels = (
        {x: shifted(own, -sound.span.start) for x, own in sound.channels.items()} if sound else {}
    )
    return Heard(voices, recording.participant, recording.details.get("examiner"), channels)


def _voices(cache: Cache, clip: Clip) -> Voices | None:
    sound = describe_sound(cache, clip)
    if not (speech := shifted(sound.speech, -clip.start)):
        return None
    key = (_VERSION, ENCODER_NAME, sound.digest, speech)
    return Voices(
        **cache.of(clip).arrays(
            "voices", key, lambda: describe_voices(conditioned(cache.samples(clip)), speech)
        )
    )


def _sample(cache: Cache, clip: Clip) -> Voices:
    try:
        voices = _voices(cache, clip)
    except RecordingError as error:
        raise InputError(f"the examiner_sample {error}") from None
    if voices is None or voices.seconds.sum() < _LEAST_SAMPLE:
        raise InputError(
            f"holds too little speech for an examiner_sample: give {_LEAST_SAMPLE:g} s at least, "
            "and 20 s if you can",
            clip.path,
        )
    return voices


def _by_ear(recording: Recording, found: Diarization | None) -> Recording:
    channels = recording.sound.channels if recording.sound else {}
    found = found or (by_microphone(channels, Diarization()) if channels else Diarization())
    return _beside_transcript(_diarized(recording, found))


def _diarized(recording: Recording, found: Diarization) -> Recording:
    return replace(recording, interviewer=found.interviewer, flags=recording.flags + found.flags)


def _beside_transcript(recording: Recording) -> Recording:
    sound, transcript = recording.sound, recording.transcript
    if not (sound and transcript and extent(transcript.turns)) or waits_for_words(recording):
        return recording
    spans = beside(recording.interviewer, transcript, sound.speech)
    return replace(recording, interviewer=within(spans, [sound.span]))
