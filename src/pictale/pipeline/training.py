"""`train`: from a corpus to a saved model, with a card that says how well it does."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from pictale.evaluation.result import Evaluation
from pictale.model.reference import Reference
from pictale.options import PathLike, StudyOptions
from pictale.pipeline.evaluating import concluded
from pictale.pipeline.fitting import train_model
from pictale.pipeline.job import Job
from pictale.pipeline.outputs import Output
from pictale.pipeline.provenance import pinned
from pictale.pipeline.study import Study
from pictale.pipeline.trials import cross_validate
from pictale.report.evaluation import model_card

CARD = "model-card.md"


@dataclass(frozen=True)
class Training:
    out: Path
    """The model's folder."""
    evaluation: Evaluation
    """The cross-validation that its card reports."""


def train(corpus: PathLike, out: PathLike, **options: Unpack[StudyOptions]) -> Training:
    """Cross-validate a recipe for the model card, then fit it to all of `corpus` and save it."""
    job = Job.of(options, StudyOptions)
    output = Output(Path(out), "train")
    output.reserve([CARD, "model.json", "weights.safetensors"])
    study = Study.for_training(corpus, job)
    trial = cross_validate(study, job)
    evaluation, observed, sides = concluded(trial), trial.tested, study.cohort.sides

    from pictale.model.storage import Model, model_files

    heard = [name for name in job.recipe.experts if any(observed.features.of(name))]
    recipe = pinned(job.recipe, observed).changed({"experts": heard})
    detector = train_model(observed, sides, recipe, job.bench)
    targets = observed.targets(sides)
    markers = detector.preparation.measures(observed.features, "markers")
    model = Model(
        detector,
        sides,
        Reference.of(observed.cases, targets, markers, study.corpus.layout),
        observed.table_columns,
        evaluation.provenance.is_synthetic,
    )
    output.publish({CARD: model_card(evaluation)} | model_files(model))
    return Training(output.folder, evaluation)
