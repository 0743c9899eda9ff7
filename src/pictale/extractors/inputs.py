"""What an extractor is given of a recording: what it needs, and never a label."""

from collections.abc import Collection

import numpy as np

from pictale.audio.decoding import cut_out
from pictale.audio.denoising import denoise
from pictale.extractors.protocol import Description
from pictale.io.files import read_picture
from pictale.recipe import Recipe
from pictale.records import Recording
from pictale.runtime.cache import Cache, fingerprint
from pictale.spans import total, without

_SHORTEST_SECONDS = 0.1


def input_key(recording: Recording, need: str, recipe: Recipe) -> object:
    """What is equal for equal inputs, or None if the recording lacks this one."""
    clip, sound, transcript = recording.audio, recording.sound, recording.transcript
    if need == "audio" and sound and sound.digest:
        is_enough = total(without([sound.span], recording.omitted)) >= _SHORTEST_SECONDS
        key = (sound.digest, sound.span, recording.omitted, recipe.denoise, clip and clip.channel)
        return fingerprint(key) if is_enough else None
    if need == "words" and transcript and transcript.text.strip():
        return fingerprint((transcript, sound and sound.span))
    if need == "content":
        return recording.content
    if need == "table" and not np.isnan(recording.table_row).all():
        return recording.table_row
    return recording.image if need == "picture" else None


def describe_recording(
    recording: Recording, needs: Collection[str], recipe: Recipe, cache: Cache
) -> Description | None:
    """None if its audio holds nothing to measure."""
    description = Description()
    if "audio" in needs and (clip := recording.audio):
        samples = cache.samples(clip)
        if "words" in needs:
            description.uncut_audio = samples
        samples = cut_out(samples, recording.omitted, clip.start)
        if np.ptp(samples) == 0:
            return None
        description.audio = denoise(samples) if recipe.denoise else samples
    if "words" in needs and recording.transcript:
        description.transcript = recording.transcript
        description.span = recording.sound.span if recording.sound else None
    if "picture" in needs and recording.image:
        description.picture = read_picture(recording.image)
    if "content" in needs and recording.content:
        description.content = recording.content
    if "table" in needs:
        description.table_row = recording.table_row
    return description
