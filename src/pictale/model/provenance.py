"""What made a result: the models and versions that were really used."""

import datetime
import filecmp
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from pictale.extractors.dataset import Dataset, Features
from pictale.recipe import Recipe
from pictale.records import Corpus, Problem, Recording
from pictale.runtime.cache import library_versions
from pictale.runtime.pretrained import fetch, plain_name
from pictale.transcription.speaker_encoder import ENCODER_NAME, weights_file
from pictale.transcription.vad import detector_name

DEMO_STUDY = Path(__file__).resolve().parents[1] / "demo_study"
_LIBRARIES = ("torch", "scikit-learn")
_FOR_AUDIO = ("av", "onnxruntime", "faster-whisper", "ctranslate2", "opencc")


@dataclass(frozen=True)
class Provenance:
    title: str
    layout: str
    recipe: Recipe
    models: Mapping[str, str]
    """The pretrained models that were used, by their role, each with its revision."""
    versions: Mapping[str, str]
    """Of pictale, of each extractor that was used, and of the libraries that shaped a value."""
    features: Mapping[str, str]
    """By expert, what it read, in words for a paper. One that always abstained is left out."""
    notes: tuple[str, ...]
    """They name no person and no file."""
    warnings: tuple[Problem, ...]
    """What is wrong with the study, short of stopping it. These name both."""
    is_synthetic: bool
    contrasts_pictures: bool
    """Whether the contrastive loss had anything to work on."""
    removed_interviewer: bool
    sources: Mapping[str, int]
    """How many transcripts came from each."""
    columns: frozenset[str]
    """The markers that any recording has a value for."""
    has_measured_pauses: bool
    date: str

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        dataset: Dataset,
        recipe: Recipe,
        notes: Sequence[str | Problem],
        is_synthetic: bool = False,
    ) -> Self:
        active, used = dataset.features.active, models_used(dataset, recipe)
        models = {role: fetch(name).pinned for own in used.values() for role, name in own.items()}
        libraries = [*_LIBRARIES, *(name for each in active.values() for name in each.libraries)]
        if any(each.sound for each in dataset.recordings):
            libraries += _FOR_AUDIO
            models["speech detection"] = detector_name()
            if recipe.transcription.remove_interviewer and weights_file().exists():
                models["diarization"] = ENCODER_NAME
        matrices = (dataset.features.matrix(name) for name, each in active.items() if each.markers)
        columns = frozenset(
            name
            for names, matrix in matrices
            for name, own in zip(names, matrix.T, strict=True)
            if not np.isnan(own).all()
        )
        return cls(
            corpus.title,
            corpus.layout,
            recipe,
            models,
            {
                **library_versions("pictale"),
                "Python": platform.python_version(),
                **library_versions(*libraries),
                **{f"{name} extractor": str(each.version) for name, each in active.items()},
            },
            {
                name: each.account(
                    list(dict.fromkeys(map(plain_name, used[name].values()))), columns
                )
                for name, each in active.items()
            },
            tuple(each for each in notes if isinstance(each, str)),
            tuple(each for each in notes if isinstance(each, Problem)),
            is_synthetic or _has_demo_audio(corpus.recordings + dataset.recordings),
            contrasts_pictures(dataset.features, recipe),
            any(map(_has_interviewer, dataset.recordings)),
            Counter(filter(None, (each.transcript_source for each in dataset.recordings))),
            columns,
            any(x.sound and x.transcript for x in dataset.recordings),
            datetime.date.today().isoformat(),
        )


def contrasts_pictures(features: Features, recipe: Recipe) -> bool:
    pictures = set(features.pictures) - {None}
    return bool(recipe.loss.contrastive_weight and features.contrasted and len(pictures) > 1)


def models_used(dataset: Dataset, recipe: Recipe) -> dict[str | None, dict[str, str]]:
    """By expert and role, the models that were needed. The transcriber is no expert's."""
    features, models = dataset.features, dict[str | None, dict[str, str]]()
    if any(x.transcript and not x.transcript_file and x.speaking_time for x in dataset.recordings):
        models[None] = {"transcription": recipe.transcription.model}
    for name, extractor in features.active.items():
        pairs = zip(features.languages, features.by_expert[name], strict=True)
        models[name] = extractor.models({language for language, feature in pairs if feature})
    return models


def _has_interviewer(recording: Recording) -> bool:
    turns = recording.transcript.turns if recording.transcript_file and recording.transcript else ()
    return bool(recording.interviewer) or any(turn.speaker == "interviewer" for turn in turns)


def _has_demo_audio(recordings: Sequence[Recording]) -> bool:
    """Whether any of the audio is the bundled synthetic study's, or a copy of it."""
    bundled = {path.stat().st_size: path for path in (DEMO_STUDY / "audio").iterdir()}
    paths = {each.audio.path for each in recordings if each.audio}
    sizes = {path: path.stat().st_size for path in paths if path.is_file()}
    return any(
        filecmp.cmp(path, bundled[size], False) for path, size in sizes.items() if size in bundled
    )
