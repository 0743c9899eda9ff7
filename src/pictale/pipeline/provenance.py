"""What made a result: the models and versions that were really used."""

import filecmp
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from pictale.evaluation.result import Provenance
from pictale.pipeline.observing import Observed
from pictale.pretrained import fetch
from pictale.recipe import CONTRASTED, Recipe
from pictale.records import Corpus, Problem

Notes = Sequence[str | Problem]
"""A plain one names no person and no file."""

DEMO_STUDY = Path(__file__).resolve().parents[1] / "demo_study"
_LIBRARIES = ("torch", "transformers", "ctranslate2", "scikit-learn", "av")


def provenance(
    title: str, observed: Observed, recipe: Recipe, notes: Notes, is_synthetic: bool
) -> Provenance:
    versions = {"pictale": version("pictale"), "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    models = {role: fetch(name).pinned for role, name in _models_used(observed, recipe).items()}
    return Provenance(
        title,
        recipe,
        models,
        versions,
        tuple(each for each in notes if isinstance(each, str)),
        tuple(each for each in notes if isinstance(each, Problem)),
        is_synthetic,
        contrasts_pictures(observed, recipe),
    )


def contrasts_pictures(observed: Observed, recipe: Recipe) -> bool:
    features = observed.features
    is_heard = any(any(features.of(name)) for name in CONTRASTED)
    return (
        bool(recipe.loss.contrastive_weight)
        and is_heard
        and len(set(features.pictures) - {None}) > 1
    )


def pinned(recipe: Recipe, observed: Observed) -> Recipe:
    """The recipe, with the revision of each pretrained model that these recordings needed."""
    pins = {name: fetch(name).pinned for name in _models_used(observed, recipe).values()}
    return recipe.with_models(lambda name: pins.get(name, name))


def is_demo(corpora: Iterable[Corpus]) -> bool:
    """Whether any of the audio is the bundled synthetic study's, or a copy of it."""
    bundled = {path.stat().st_size: path for path in (DEMO_STUDY / "audio").iterdir()}
    paths = {each.audio.path for corpus in corpora for each in corpus.recordings if each.audio}
    sizes = {path: path.stat().st_size for path in paths if path.is_file()}
    return any(
        filecmp.cmp(path, bundled[size], False) for path, size in sizes.items() if size in bundled
    )


def _models_used(observed: Observed, recipe: Recipe) -> dict[str, str]:
    features, models = observed.features, {}
    if any(case.transcript_source == "automatic" and case.speaking_time for case in observed.cases):
        models["transcription"] = recipe.transcription.model
    if any(features.of("speech")):
        models["speech"] = recipe.speech.encoder
    read = {
        lang for lang, text in zip(features.languages, features.of("text"), strict=True) if text
    }
    for language in sorted(read, key=str):
        role = "text" if isinstance(recipe.text.encoder, str) else f"text ({language or 'other'})"
        models[role] = recipe.text.encoder_for(language)
    if any(features.of("image")):
        models["image"] = recipe.image.encoder
    return models
