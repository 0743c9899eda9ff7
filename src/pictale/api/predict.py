"""`predict`: a saved model's results for new recordings."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from pictale.api.datasets import build_dataset, models_table
from pictale.api.steps import load_inputs, write_report
from pictale.corpora.cohort import as_asked
from pictale.errors import PictaleError, listing, some
from pictale.extractors.extraction import without_silent
from pictale.extractors.registry import needs_of
from pictale.io.outputs import Output
from pictale.model.explanation import Prediction, explain
from pictale.model.provenance import Provenance
from pictale.options import Options, PathLike, TableLike, TableOptions, checked
from pictale.records import Corpus
from pictale.report.prediction import prediction_files
from pictale.report.submission import CHALLENGE
from pictale.runtime.executor import Executor

if TYPE_CHECKING:
    from pictale.model.storage import Model


def predict(
    model: PathLike,
    inputs: "TableLike | Sequence[TableLike]",
    out: PathLike | None = None,
    *,
    prevalence: float | None = None,
    **given: Unpack[TableOptions],
) -> Prediction:
    """Predict each recording and each participant, and write their pages and tables to `out`.

    `prevalence` is the share of positives in the clinic, if it differs from the training data's.
    """
    options = checked(given, TableOptions)
    output = Output.of(out, "predict", "participants.csv", "predictions.csv", "report.html")
    with Executor.of(options, output) as executor:
        corpus = load_inputs(inputs, executor)

        from pictale.model.storage import load_model

        saved = load_model(Path(model), executor, prevalence, options.get("asr"))
        prediction = apply_model(saved, corpus, options, executor)
    withheld = [each.recording for each in prediction.recordings if not each.predicted]
    if withheld and output and corpus.layout == CHALLENGE:
        executor.progress.note(
            "The challenge's files take no blank, so they hold the model's best guess for "
            f"{some(withheld)}, on which it gives no verdict."
        )
    return write_report(prediction, output, prediction_files)


def apply_model(model: "Model", corpus: Corpus, options: Options, executor: Executor) -> Prediction:
    """The results of a model that is already loaded."""
    recipe, table = model.detector.recipe, models_table(model, options, corpus, executor)
    executor.note(*model.changes)
    dataset = build_dataset(as_asked(corpus, options, needs_of(recipe)), recipe, executor, table)
    dataset = without_silent(dataset, recipe)
    if not dataset.recordings:
        lines = [f"{each.recording}: {each.reason}" for each in dataset.excluded]
        raise PictaleError(listing("no recording could be used:", lines, most=len(lines)))
    provenance = Provenance.of(corpus, dataset, recipe, executor.notes, model.is_synthetic)
    return explain(model, corpus, dataset, provenance)
