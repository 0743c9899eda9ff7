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
from pictale.pipeline.listening import Need
from pictale.pipeline.workbench import Batch
from pictale.records import Recording, Span
from pictale.transcription.spans import shifted, total, within, without


def find_cases(
    recordings: Sequence[Recording], job: Job, need: Need, *, with_sound: bool
) -> Batch[Case]:
    """`with_sound`, each also has what the audit and a saved model ask of its sound."""
    heard = hear(recordings, job.recipe, job.bench, need)
    audible = {name: x for name, x in heard.done.items() if with_sound and x.recording.audio}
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
    case = Case(heard.recording, heard.transcript, heard.flags, found, heard.duration)
    if (clip := heard.recording.audio) is None or heard.duration is None:
        return case
    removed = within(heard.interviewer, [Span(clip.start, clip.start + heard.duration)])
    speaking_time = total(without(heard.speech, clip.omit))
    return replace(case, speaking_time=speaking_time, time_removed=total(removed))
