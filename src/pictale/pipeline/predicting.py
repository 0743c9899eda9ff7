"""`predict`: a saved model's results for new recordings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from scipy.special import expit

from pictale.corpora.problems import listing, some
from pictale.errors import PictaleError
from pictale.evaluation.prediction import Explainer, Prediction
from pictale.options import PathLike, PredictionOptions
from pictale.pipeline.job import Job
from pictale.pipeline.observing import observe
from pictale.pipeline.outputs import Output
from pictale.pipeline.provenance import is_demo, provenance
from pictale.pipeline.saved import open_model
from pictale.pipeline.sources import read_sources
from pictale.pipeline.study import title_of
from pictale.pipeline.user_table import table_for
from pictale.records import Corpus
from pictale.report.prediction import prediction_files
from pictale.report.submission import submission_files

if TYPE_CHECKING:
    from pictale.model.storage import Model


def predict(
    model: PathLike,
    inputs: PathLike | Sequence[PathLike],
    out: PathLike | None = None,
    *,
    prevalence: float | None = None,
    **options: Unpack[PredictionOptions],
) -> Prediction:
    """Judge each recording and each participant, and write their pages and tables to `out`.

    `prevalence` is the share of positives in the clinic, if it differs from the training data's.
    """
    job = Job.of(options, PredictionOptions)
    output = Output(Path(out), "predict") if out else None
    if output:
        output.reserve(["participants.csv", "predictions.csv", "report.html"])
    corpus = read_sources(inputs, job)
    saved, job = open_model(Path(model), job, prevalence, options.get("asr"))
    prediction = apply_model(saved, corpus, job)
    if output is None:
        return prediction
    submission = _submission(prediction, job) if corpus.layout == "TAUKADIAL" else {}
    output.publish(submission | prediction_files(prediction))
    return replace(prediction, out=output.folder)


def _submission(prediction: Prediction, job: Job) -> dict[str, str]:
    if withheld := [each.recording for each in prediction.recordings if each.objections]:
        job.bench.progress.note(
            "The challenge's files take no blank, so they hold the model's best guess for "
            f"{some(withheld)}, on which it gives no verdict."
        )
    return submission_files((each.recording, *each.best_guess) for each in prediction.recordings)


def apply_model(saved: "Model", corpus: Corpus, job: Job) -> Prediction:
    """The results of a model that is already open, under the job that came with it."""
    table, notes = table_for(saved, job.table, corpus)
    for note in notes:
        job.bench.progress.note(str(note))
    observed = observe(corpus, corpus.recordings, job, table)
    excluded = corpus.excluded + observed.excluded
    if not observed.cases:
        lines = [f"{each.recording}: {each.reason}" for each in excluded]
        raise PictaleError(listing("no recording could be used:", lines, most=len(lines)))
    detector, listed = saved.detector, {each.name: each for each in corpus.recordings}
    explainer = Explainer(
        observed.cases,
        detector.judge(observed.features),
        detector.preparation.measures(observed.features, "markers"),
        job.recipe.experts,
        saved.sides,
        saved.reference,
    )
    is_synthetic = saved.is_synthetic or is_demo([corpus])
    return Prediction(
        tuple(map(explainer.recording, range(len(observed.cases)))),
        explainer.participants((listed[each.recording], each) for each in observed.excluded),
        excluded,
        saved.sides,
        detector.decision.prevalence,
        float(expit(detector.decision.threshold)),
        provenance(title_of(corpus), observed, job.recipe, notes, is_synthetic),
    )
