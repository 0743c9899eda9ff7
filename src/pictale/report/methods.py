"""A methods paragraph that says what this run did, ready for a paper."""

from collections.abc import Iterator, Mapping

from pictale.errors import counted
from pictale.evaluation.intervals import RESAMPLES
from pictale.evaluation.population import Group
from pictale.evaluation.scoring import Evaluation
from pictale.evaluation.splits import Splits
from pictale.extractors.markers.catalogue import FROM_LISTS, OF_PAUSES
from pictale.model.provenance import Provenance
from pictale.report.wording import column_name, listed
from pictale.runtime.pretrained import plain_name
from pictale.transcription.pauses import SHORTEST_PAUSE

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
        f"We analysed {tested} ({sizes(evaluation.population)}) with pictale "
        f"{made.versions['pictale']}, which builds on the method of Qi et al. (2025, "
        "arXiv:2505.17067)."
    )
    if sum(group.participants for group in evaluation.population.values()) > people:
        yield "Someone whose label changed between visits is counted under each label."
    if conversion := evaluation.conversion:
        yield (
            "Participants who began without the diagnosis counted as converted if they reached "
            f"{conversion}, and as stable if they were followed for that long and did not."
        )
    yield from selection(evaluation.metrics.set_aside, len(evaluation.metrics.excluded))
    if training:
        recordings = counted(sum(group.recordings for group in training.values()), noun)
        yield f"The model was trained on {recordings} of another corpus ({sizes(training)})."


def sizes(population: Mapping[str, Group]) -> str:
    return ", ".join(f"{label}: {group.participants}" for label, group in population.items())


def selection(set_aside: Mapping[str, int], excluded: int) -> Iterator[str]:
    reasons = dict(set_aside)
    if later := reasons.pop("not the first visit", 0):
        yield (
            "Only each participant's first visit was used, which left out "
            f"{counted(later, 'recording')}."
        )
    if reasons:
        parts = (f"{counted(count, 'recording')} ({why})" for why, count in reasons.items())
        yield f"We left out {listed(parts)}."
    if excluded:
        yield (
            f"{counted(excluded, 'recording')} could not be used, and "
            f"{'was' if excluded == 1 else 'were'} excluded."
        )


def measurement(made: Provenance) -> Iterator[str]:
    """How the recordings became measures."""
    if made.recipe.denoise and "speech detection" in made.models:
        yield "Noise was removed by spectral gating."
    if "transcription" in made.models:
        yield (
            "Audio without a supplied transcript was transcribed by "
            f"{plain_name(made.recipe.transcription.model)}."
        )
    if supplied := sum(n for source, n in made.sources.items() if source.startswith("supplied")):
        yield f"The study supplied {counted(supplied, 'transcript')}."
    if corrected := made.sources.get("corrected"):
        yield (
            f"{counted(corrected, 'transcript')} {'was' if corrected == 1 else 'were'} corrected "
            "by hand."
        )
    if made.removed_interviewer:
        yield "The interviewer's speech was left out."
    if made.columns & OF_PAUSES:
        measured = (
            f"A pause was a silence of {SHORTEST_PAUSE:g} s or more within the participant's "
            "speech."
        )
        yield measured if made.has_measured_pauses else "Pauses were as the transcripts gave them."
    if made.columns & FROM_LISTS:
        yield (
            "The lists of fillers and function words are pictale's own, and are not clinically "
            "validated."
        )


def _features(evaluation: Evaluation) -> Iterator[str]:
    yield from measurement(evaluation.provenance)
    used = [evaluation.provenance.features[name] for name in active_experts(evaluation)]
    yield (
        f"One feed-forward expert was trained on each of: {listed(used)}."
        if used[1:]
        else f"A feed-forward classifier was trained on {listed(used)}."
    )


def _model(evaluation: Evaluation) -> Iterator[str]:
    recipe = evaluation.provenance.recipe
    loss, training = recipe.loss, recipe.training
    is_fused = len(active_experts(evaluation)) > 1
    has_factors = is_fused and recipe.network.fusion != "concat"
    terms = "cross-entropy" + " (the product's and each expert's)" * bool(
        loss.alone and has_factors
    )
    languages = {
        x for group in evaluation.population.values() for x in group.categories["language"]
    }
    terms += (
        f", with the classes balanced{' within each language' * (len(languages) > 1)},"
        * loss.balance
    )
    if evaluation.provenance.contrasts_pictures:
        terms += (
            f" plus a supervised contrastive loss on the picture (λ = {loss.contrastive_weight:g})"
        )
    subject = f"The experts were {_FUSIONS[recipe.network.fusion]}, and" if is_fused else "It was"
    yield (
        f"{subject} trained on {terms} for "
        f"{counted(training.epochs, 'epoch')} with Adam (learning rate {training.learning_rate:g}, "
        f"L2 penalty {training.weight_decay:g})."
    )
    if training.inner_folds == 1:
        yield "Probabilities were not calibrated, and the threshold was 0.5."
        return
    threshold = "the share of positives among them"
    if training.sensitivity:
        threshold = f"chosen there for a sensitivity of {training.sensitivity:.0%}"
    fitted = "The experts' weights and the probabilities" if has_factors else "The probabilities"
    yield (
        f"{fitted} were calibrated in up to {training.inner_folds} inner folds of the "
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
        "Those of the Brier score, the calibration "
        f"slope{', the RMSE' * bool(evaluation.metrics.score)} "
        f"and all differences come from {RESAMPLES:,} resamples of the participants."
    )
    if has_folds:
        yield "All were widened by Nadeau and Bengio's (2003) correction."
    if column := evaluation.splits.column:
        yield f"Those of shares were also widened for any overdispersion by {column}."
    if added := evaluation.metrics.covariates:
        yield (
            f"Logistic regression on {listed(map(column_name, added.names))} was compared without "
            "and with the model's score, on the same folds."
        )
    if score := evaluation.metrics.score:
        yield (
            f"The {column_name(score.name)} was estimated by ridge regression on the same features."
        )
    if shortcuts := evaluation.metrics.shortcuts:
        yield (
            f"We tested whether the label was linked to {listed(map(column_name, shortcuts))}, by "
            "permutation with Holm's correction."
        )


def active_experts(evaluation: Evaluation) -> list[str]:
    """The experts that had an input for at least one recording."""
    tested = len(evaluation.splits.tested)
    return [name for name, each in evaluation.metrics.experts.items() if each.abstained < tested]
