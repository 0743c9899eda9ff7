"""`train`: from a corpus to a saved model, with a card that says how well it does."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from pictale.api.datasets import split_study
from pictale.api.steps import settle
from pictale.corpora.cohort import load_cohort
from pictale.evaluation.cross_validation import cross_validate, fit_to_everyone
from pictale.evaluation.scoring import Evaluation, score
from pictale.extractors.dataset import Dataset
from pictale.extractors.registry import needs_of
from pictale.io.outputs import Output
from pictale.io.results import Cell, Tabular
from pictale.model.profile import CARD, Credentials, TrainingProfile
from pictale.model.provenance import Provenance, models_used
from pictale.options import Options, PathLike, TableLike
from pictale.recipe import Recipe
from pictale.report.evaluation import model_card
from pictale.report.summary import credentials
from pictale.runtime.executor import Executor
from pictale.runtime.pretrained import fetch


@dataclass(frozen=True, repr=False)
class Training(Tabular):
    """As a table, it is its evaluation."""

    out: Path
    """The model's folder."""
    evaluation: Evaluation
    """The cross-validation that its card reports."""

    @property
    def gist(self) -> str:
        return f"{self.evaluation.gist}, saved in {self.out}"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        return self.evaluation.table_rows()


def train(corpus: TableLike, out: PathLike, **given: Unpack[Options]) -> Training:
    """Cross-validate a recipe for the model card, then fit it to all of `corpus` and save it."""
    options, recipe = settle(given, Options)
    output = Output(Path(out), "train").reserve(CARD, "model.json", "weights.safetensors")
    with Executor.of(options, output) as executor:
        cohort = load_cohort(corpus, options, needs_of(recipe))
        dataset, splits = split_study(cohort, options, recipe, executor)
        predictions = cross_validate(dataset, cohort.classes, splits, recipe, executor)
        provenance = Provenance.of(cohort, dataset, recipe, executor.notes)
        evaluation = score(predictions, [cohort], dataset, provenance)
        detector = fit_to_everyone(dataset, cohort.classes, _pinned(recipe, dataset), executor)

    from pictale.model.storage import Model, model_files

    markers = detector.preprocessor.markers(dataset.features)
    profile = TrainingProfile.of(dataset.recordings, predictions.targets, markers, cohort.layout)
    versions = {name: each.version for name, each in dataset.features.active.items()}
    model = Model(
        detector,
        cohort.classes,
        profile,
        versions,
        provenance.is_synthetic,
        cohort.score,
        cohort.conversion.scope if cohort.conversion else "",
        Credentials(provenance.date, credentials(evaluation)),
    )
    output.publish({CARD: model_card(evaluation)} | model_files(model))
    return Training(output.folder, evaluation, manifest=evaluation.manifest)


def _pinned(recipe: Recipe, dataset: Dataset) -> Recipe:
    """With just the experts that had an input, and the revision of each model that was used."""
    pins = {
        x: fetch(x).pinned for own in models_used(dataset, recipe).values() for x in own.values()
    }
    experts = list(dataset.features.active)
    return recipe.with_models(lambda name: pins.get(name, name)).changed({"experts": experts})
