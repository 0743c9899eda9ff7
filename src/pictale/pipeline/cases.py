"""Finds what each recording holds: its speech, its words and its circumstances."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pictale import audio
from pictale.cache import Cache
from pictale.case import Case, Sound
from pictale.extractors import sound
from pictale.pipeline.hearing import Heard, hear
from pictale.pipeline.job import Job
from pictale.pipeline.workbench import Batch
from pictale.records import Recording
from pictale.transcription.spans import shifted, total, without


def find_cases(recordings: Sequence[Recording], job: Job, *, words: bool) -> Batch[Case]:
    heard = hear(job.as_asked(recordings), job.recipe, job.bench, words=words)
    audible = {name: each for name, each in heard.done.items() if each.recording.audio}
    sounds = job.bench.map("Measuring the background", partial(_sound, job.bench.cache), audible)
    cases = {
        name: _case(each, sounds.done.get(name))
        for name, each in heard.done.items()
        if name in sounds.done or name not in audible
    }
    return Batch(cases, heard.failed + sounds.failed)


def _sound(cache: Cache, heard: Heard) -> Sound:
    clip = heard.recording.audio
    assert clip
    whole, speech = replace(clip, omit=()), shifted(heard.speech, -clip.start)
    key = (sound.VERSION, whole, speech)
    return cache.value("sound", key, Sound, lambda: sound.describe_sound(audio.load(whole), speech))


def _case(heard: Heard, found: Sound | None) -> Case:
    recording = heard.recording
    clip = recording.audio
    speaking_time = total(without(heard.speech, clip.omit)) if clip else None
    return Case(recording, heard.transcript, heard.flags, found, heard.duration, speaking_time)
