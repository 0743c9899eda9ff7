"""A methods paragraph that says what this run did, ready for a paper."""

from collections.abc import Iterator, Mapping

from pictale.errors import counted
from pictale.evaluation.intervals import RESAMPLES
from pictale.evaluation.population import Group
from pictale.evaluation.scoring import Evaluation
from pictale.evaluation.splits import Splits
from pictale.report.wording import column_name, listed
from pictale.runtime.pretrained import plain_name

_FUSIONS = {
    "product": "fused as a product of experts",
    "concat": "fused by concatenation",
    "both": "fused as a product of experts that included a head on their concatenation",
}


def methods(evaluation: Evaluation) -> str:
    parts = (_data, _features, _model, _validation, _scores)
    return " ".join(sentence for part in parts for sentence in part(evaluation))


def protocol(splits: Splits) -> str:
    """How the model was tested, in a few words."""
    if splits.kind == "cross-validation":
        again = f", repeated {splits.repeats} times" if splits.repeats > 1 else ""
        return f"stratified {splits.count}-fold cross-validation grouped by participant{again}"
    return {
        "hold-out": f"leaving out one {splits.column} at a time",
        "test": "training on one corpus and testing on another",
        "model": "applying a saved model, unchanged",
    }[splits.kind]


def _data(evaluation: Evaluation) -> Iterator[str]:
    made, training = evaluation.provenance, evaluation.training_population
    noun = "synthetic recording" if made.is_synthetic else "recording"
    people = len({each.participant for each in evaluation.predictions})
    tested = f"{counted(len(evaluation.splits.tested), noun)} of {counted(people, 'participant')}"
    yield (
        f"We analysed {tested} ({_sizes(evaluation.population)}) with pictale "
        f"{made.versions['pictale']}, which implements the method of Qi et al. (2025, "
        "arXiv:2505.17067)."
    )
    if sum(group.participants for group in evaluation.population.values()) > people:
        yield "Someone whose label changed between visits is counted under each label."
    if training:
        recordings = counted(sum(group.recordings for group in training.values()), noun)
        yield f"The model was trained on {recordings} of another corpus ({_sizes(training)})."


def _sizes(population: Mapping[str, Group]) -> str:
    return ", ".join(f"{label}: {group.participants}" for label, group in population.items())


def _features(evaluation: Evaluation) -> Iterator[str]:
    recipe, models = evaluation.provenance.recipe, evaluation.provenance.models
    if recipe.denoise and any(group.duration for group in evaluation.population.values()):
        yield "Noise was removed by spectral gating."
    if "transcription" in models:
        transcriber = plain_name(recipe.transcription.model)
        yield f"Audio without a supplied transcript was transcribed by {transcriber}."
    if any(g.time_removed and g.time_removed.mean for g in evaluation.population.values()):
        yield "The interviewer's speech was left out."
    used = [evaluation.provenance.features[name] for name in active_experts(evaluation)]
    yield f"One feed-forward expert was trained on each of: {listed(used)}."


def _model(evaluation: Evaluation) -> Iterator[str]:
    recipe = evaluation.provenance.recipe
    loss, training = recipe.loss, recipe.training
    terms = "cross-entropy" + (" (the product's and each expert's)" if loss.alone else "")
    terms += ", with the classes balanced within each language," if loss.balance else ""
    if evaluation.provenance.contrasts_pictures:
        terms += (
            f" plus a supervised contrastive loss on the picture (λ = {loss.contrastive_weight:g})"
        )
    yield (
        f"The experts were {_FUSIONS[recipe.network.fusion]}, and trained on {terms} for "
        f"{counted(training.epochs, 'epoch')} with Adam (learning rate {training.learning_rate:g}, "
        f"L2 penalty {training.weight_decay:g})."
    )
    if training.inner_folds == 1:
        yield "Probabilities were not calibrated, and the threshold was 0.5."
        return
    threshold = "the share of positives among them"
    if training.sensitivity:
        threshold = f"chosen there for a sensitivity of {training.sensitivity:.0%}"
    yield (
        f"The experts' weights were calibrated in up to {training.inner_folds} inner folds of the "
        f"training participants, and the threshold was {threshold}."
    )


def _validation(evaluation: Evaluation) -> Iterator[str]:
    yield f"The model was evaluated by {protocol(evaluation.splits)}."
    if evaluation.splits.kind != "model":
        yield "Everything fitted, scaling included, was fitted on training data alone."


def _scores(evaluation: Evaluation) -> Iterator[str]:
    yield "A participant's score at a visit is the mean log-odds of their recordings."
    if not evaluation.metrics.counts.participants:
        return
    has_folds = evaluation.splits.count > 1
    if has_folds:
        yield "The AUC was computed over the pairs of participants who shared a test fold."
    yield (
        "95% intervals are Wilson score intervals with the participant as the unit: corrected for "
        "continuity for shares, and in Newcombe's forms for UAR (1998) and the AUC (2006). "
        "Those of the Brier score, the calibration slope, "
        f"the RMSE and all differences come from {RESAMPLES:,} resamples of the participants."
    )
    if has_folds:
        yield "All were widened by Nadeau and Bengio's (2003) correction."
    if column := evaluation.splits.column:
        yield f"Those of shares were also widened for any overdispersion by {column}."
    if shortcuts := evaluation.metrics.shortcuts:
        yield (
            f"We tested whether the label was linked to {listed(map(column_name, shortcuts))}, by "
            "permutation with Holm's correction."
        )


def active_experts(evaluation: Evaluation) -> list[str]:
    """The experts that had an input for at least one recording."""
    tested = len(evaluation.splits.tested)
    return [name for name, each in evaluation.metrics.experts.items() if each.abstained < tested]
