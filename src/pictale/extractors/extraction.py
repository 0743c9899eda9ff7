"""Runs the extractors over a study."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pictale.arrays import Arrays, Floats
from pictale.errors import InputError, some
from pictale.extractors.dataset import Dataset, Features
from pictale.extractors.inputs import describe_recording, input_key
from pictale.extractors.protocol import NEEDS, Extractor, Feature, blaming
from pictale.recipe import Recipe
from pictale.records import Exclusion, Recording
from pictale.runtime.cache import Cache
from pictale.runtime.executor import Batch, Executor
from pictale.runtime.pretrained import fetch

_Item = tuple[Recording, tuple[object, ...]]
"""A recording, and the keys of what an extractor needs of it."""


def extract_features(
    batch: Batch[Recording], extractors: Mapping[str, Extractor], recipe: Recipe, executor: Executor
) -> Dataset:
    """A recording on which an extractor fails is excluded, with the reason."""
    recordings, by_expert = tuple(batch.done.values()), {}
    needs = {need for each in extractors.values() for need in each.needs}
    keys = {need: [input_key(each, need, recipe) for each in recordings] for need in needs}
    failed: list[Exclusion] = []
    for name, extractor in extractors.items():
        inputs = zip(*(keys[need] for need in sorted(extractor.needs)), strict=True)
        complete = [(x, key) for x, key in zip(recordings, inputs, strict=True) if None not in key]
        found = _Task(extractor, extractor.identity(), recipe, executor.cache).map(
            complete, executor
        )
        by_expert[name] = tuple(map(found.done.get, batch.done))
        failed += found.failed
    languages, pictures = (
        tuple(x.language for x in recordings),
        tuple(x.stimulus for x in recordings),
    )
    features = Features(extractors, by_expert, languages, pictures)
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
    if not features.extractors:
        return dataset
    # A picture says nothing about a person, so it is no input by itself.
    telling = {name: x for name, x in features.extractors.items() if set(x.needs) != {"picture"}}
    telling = telling or dict(features.extractors)
    needs = {
        need for each in telling.values() for need in each.needs if need != "table" or each.columns
    }

    def reason(recording: Recording) -> str:
        lacks = [NEEDS[x] for x in NEEDS if x in needs and input_key(recording, x, recipe) is None]
        if recording.interviewer and NEEDS["audio"] in lacks:
            return "too little sound is left once the voice taken for the examiner's is removed"
        if NEEDS["words"] in lacks:  # Then content units would be of no use either.
            lacks = [each for each in lacks if each != NEEDS["content"]]
        return "no expert has an input: " + ("; ".join(lacks) or f"{some(list(telling))} abstained")

    silent = (
        each
        for row, each in enumerate(dataset.recordings)
        if not any(features.by_expert[name][row] for name in telling)
    )
    return dataset.without(Exclusion(each.name, reason(each)) for each in silent)


@dataclass(frozen=True)
class _Task:
    """One extractor's work, which may be sent to a cluster."""

    extractor: Extractor
    identity: object
    """As it is on the user's machine."""
    recipe: Recipe
    cache: Cache

    def map(self, items: Sequence[_Item], executor: Executor) -> Batch[Feature | None]:
        """Recordings with the same input, such as one picture, share one feature."""
        if "table" in self.extractor.needs:  # There is nothing to compute, to send or to cache.
            return Batch({each.name: self._extract(each) for each, _ in items})
        for language in {each.language for each, _ in items}:
            self.extractor.encoder(language)  # Found here: a worker may have no internet.
        first = {key: each.name for each, key in reversed(items)}
        distinct = {each.name: (each, key) for each, key in items if first[key] == each.name}
        batch = executor.map(f"Features: {self.extractor.name}", self._cached, distinct)
        reasons = {each.recording: each.reason for each in batch.failed}
        owners = {each.name: first[key] for each, key in items}
        return Batch(
            {name: batch.done[x] for name, x in owners.items() if x in batch.done},
            tuple(Exclusion(name, reasons[x]) for name, x in owners.items() if x in reasons),
        )

    def _cached(self, item: _Item) -> Feature | None:
        (recording, inputs), extractor = item, self.extractor
        if extractor.identity() != self.identity:
            raise InputError(f"it has another version of the extractor '{extractor.name}'")
        if extractor.code_digest is None:  # No one can tell what a notebook or script has changed.
            return self._extract(recording)
        encoder = extractor.encoder(recording.language)
        pending = encoder if self.recipe.training.fine_tune else None

        def compute() -> Arrays:
            if (feature := self._extract(recording)) is None:
                return {}
            tokens = np.frombuffer(json.dumps(feature.tokens).encode(), dtype=np.uint8)
            return {"values": feature.values, "tokens": tokens}

        key = (self.identity, inputs, encoder, bool(pending))
        if not (stored := self.cache.of(recording.source).arrays("features", key, compute)):
            return None
        tokens = map(sys.intern, json.loads(stored["tokens"].tobytes()))
        return Feature(stored["values"], tuple(tokens), pending)

    def _extract(self, recording: Recording) -> Feature | None:
        extractor = self.extractor
        description = describe_recording(recording, extractor.needs, self.recipe, self.cache)
        with blaming(extractor.name, f"failed on {recording.name}"):
            found = None if description is None else extractor.extract(description)
            return None if found is None else _as_feature(found, extractor)


def _as_feature(
    found: ArrayLike | Mapping[str, float] | Feature, extractor: Extractor
) -> Feature | None:
    """Checked against the extractor's columns. None if there is nothing in it."""
    if isinstance(found, Feature) and found.encoder:
        return found
    values, tokens = (found.values, found.tokens) if isinstance(found, Feature) else (found, ())
    if isinstance(tokens, str):
        raise ValueError("its tokens must be a list of words, and not one string")
    # A pandas Series and a named tuple name their values, as a dictionary does.
    named: Any = getattr(values, "_asdict", lambda: values)()
    if hasattr(named, "keys") and not all(isinstance(key, int) for key in dict(named)):
        values = dict(named)
        if odd := sorted(map(str, values.keys() ^ set(extractor.columns))):
            raise ValueError(f"its columns and what it returned differ in {some(odd)}")
        values = [values[name] for name in extractor.columns]
    vector: Floats = np.atleast_1d(np.ma.filled(np.ma.asarray(values, float), np.nan))
    if vector.shape != (width := len(extractor.column_names(vector.size)),):
        raise ValueError(f"it has {width} columns, but returned values of shape {vector.shape}")
    vector = np.where(np.isfinite(vector), vector, np.nan)
    return (
        Feature(vector, tuple(map(str, tokens)))
        if len(tokens) or not np.isnan(vector).all()
        else None
    )
