"""Runs the extractors over a study. Each is given what it needs of a recording, and no label."""

import json
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import partial

import numpy as np

from pictale.arrays import Arrays
from pictale.audio.decoding import cut_out
from pictale.audio.denoising import denoise
from pictale.errors import InputError, some
from pictale.extractors.dataset import Dataset, Features
from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.protocol import NEEDS, Description, Extractor, Feature, blaming
from pictale.io.files import read_picture
from pictale.recipe import Recipe
from pictale.records import Exclusion, Recording
from pictale.runtime.cache import Cache, fingerprint
from pictale.runtime.executor import Batch, Executor
from pictale.runtime.pretrained import fetch
from pictale.spans import total, without

_SHORTEST_SECONDS = 0.1


def extract_features(
    batch: Batch[Recording], extractors: Mapping[str, Extractor], recipe: Recipe, executor: Executor
) -> Dataset:
    """A recording on which an extractor fails is excluded, with the reason."""
    recordings = tuple(batch.done.values())
    needs = {need for each in extractors.values() for need in each.needs}
    keys = {each.name: {need: _key(each, need, recipe) for need in needs} for each in recordings}
    found = {
        name: _run(each, recordings, keys, recipe, executor) for name, each in extractors.items()
    }
    features = Features(
        extractors,
        {name: tuple(map(own.done.get, batch.done)) for name, own in found.items()},
        tuple(each.language for each in recordings),
        tuple(each.stimulus for each in recordings),
    )
    failed = (each for own in found.values() for each in own.failed)
    return Dataset(recordings, features, batch.failed).without(failed)


def fetch_models(extractors: Mapping[str, Extractor], recordings: Sequence[Recording]) -> None:
    """Download what the recordings will need, as far as is known before they are transcribed."""
    files = {"audio": ["audio"], "words": ["audio", "transcript_file"], "picture": ["image"]}
    for extractor in extractors.values():
        sources = [source for need in extractor.needs for source in files.get(need, ())]
        if read := [each for each in recordings if any(getattr(each, x) for x in sources)]:
            for name in extractor.models({each.language for each in read} - {None}).values():
                fetch(name)


def without_silent(dataset: Dataset, recipe: Recipe) -> Dataset:
    """Without the recordings on which every expert abstains."""
    features = dataset.features
    # A picture says nothing about a person, so it is no input by itself.
    telling = {name: x for name, x in features.extractors.items() if set(x.needs) != {"picture"}}
    telling = telling or dict(features.extractors)
    needs = {
        need for each in telling.values() for need in each.needs if need != "table" or each.columns
    }

    def reason(recording: Recording) -> str:
        lacks = [NEEDS[x] for x in NEEDS if x in needs and _key(recording, x, recipe) is None]
        return f"no expert has an input: {', '.join(lacks) or 'their extractors found nothing to measure'}"

    silent = (
        each
        for row, each in enumerate(dataset.recordings)
        if not any(features.by_expert[name][row] for name in telling)
    )
    return dataset.without(Exclusion(each.name, reason(each)) for each in silent)


def _key(recording: Recording, need: str, recipe: Recipe) -> object:
    """What is equal for equal inputs, or None if the recording lacks this one."""
    sound, transcript = recording.sound, recording.transcript
    if need == "audio" and sound and sound.digest:
        is_enough = total(without([sound.span], recording.omitted)) >= _SHORTEST_SECONDS
        key = (sound.digest, sound.span, recording.omitted, recipe.denoise)
        return fingerprint(key) if is_enough else None
    if need == "words" and transcript and transcript.text.strip():
        return fingerprint((transcript, sound and sound.span))
    if need == "table" and not np.isnan(recording.table_row).all():
        return recording.table_row
    return recording.image if need == "picture" else None


def _run(
    extractor: Extractor,
    recordings: Sequence[Recording],
    keys: Mapping[str, Mapping[str, object]],
    recipe: Recipe,
    executor: Executor,
) -> Batch[Feature | None]:
    """Recordings with the same input, such as one picture, share one feature."""
    own = {
        name: tuple(each[need] for need in sorted(extractor.needs)) for name, each in keys.items()
    }
    complete = [each for each in recordings if None not in own[each.name]]
    if "table" in extractor.needs:  # There is nothing to compute, so nothing to send or to cache.
        return Batch(
            {each.name: _extract(extractor, each, recipe, executor.cache) for each in complete}
        )
    first = {own[each.name]: each for each in reversed(complete)}
    # They are found here, since a cluster's workers may have no internet.
    encoders = {
        language: extractor.encoder(language) for language in {x.language for x in complete}
    }
    items = {x.name: (x, key, encoders[x.language]) for key, x in reversed(first.items())}
    task = partial(_cached, extractor, extractor.identity(), recipe, executor.cache)
    batch = executor.map(f"Features: {extractor.name}", task, items)
    owners = {each.name: first[own[each.name]].name for each in complete}
    reasons = {each.recording: each.reason for each in batch.failed}
    return Batch(
        {name: batch.done[owner] for name, owner in owners.items() if owner in batch.done},
        tuple(
            Exclusion(name, reasons[owner]) for name, owner in owners.items() if owner in reasons
        ),
    )


def _cached(
    extractor: Extractor,
    identity: object,
    recipe: Recipe,
    cache: Cache,
    item: tuple[Recording, object, EncoderSpec | None],
) -> Feature | None:
    recording, inputs, encoder = item
    if extractor.identity() != identity:
        raise InputError(
            f"it has another version of the extractor '{extractor.name}', or of its libraries"
        )
    if extractor.code_digest is None:  # No one can tell whether a notebook's code has changed.
        return _extract(extractor, recording, recipe, cache)
    pending = encoder if recipe.training.fine_tune else None

    def compute() -> Arrays:
        if (feature := _extract(extractor, recording, recipe, cache)) is None:
            return {}
        tokens = np.frombuffer(json.dumps(feature.tokens).encode(), dtype=np.uint8)
        return {"values": feature.values, "tokens": tokens}

    if not (
        stored := cache.arrays("features", (identity, inputs, encoder, bool(pending)), compute)
    ):
        return None
    tokens = map(sys.intern, json.loads(stored["tokens"].tobytes()))
    return Feature(stored["values"], tuple(tokens), pending)


def _extract(
    extractor: Extractor, recording: Recording, recipe: Recipe, cache: Cache
) -> Feature | None:
    if (description := _description(recording, extractor.needs, recipe, cache)) is None:
        return None
    with blaming(extractor.name, f"failed on {recording.name}"):
        found = extractor.extract(description)
        if found is None or (isinstance(found, Feature) and found.encoder):
            return found
        values, tokens = (found.values, found.tokens) if isinstance(found, Feature) else (found, ())
        if isinstance(values, Mapping):
            if odd := sorted(values.keys() ^ set(extractor.columns)):
                raise ValueError(f"its columns and what it returned differ in {some(odd)}")
            values = [values[name] for name in extractor.columns]
        vector = np.atleast_1d(np.asarray(values, float))
        if vector.shape != (width := len(extractor.column_names(vector.size)),):
            raise ValueError(f"it has {width} columns, but returned values of shape {vector.shape}")
        feature = Feature(np.where(np.isfinite(vector), vector, np.nan), tuple(map(str, tokens)))
    return feature if feature.tokens or not np.isnan(feature.values).all() else None


def _description(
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
    if "table" in needs:
        description.table_row = recording.table_row
    return description
