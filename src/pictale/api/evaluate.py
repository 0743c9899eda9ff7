"""`evaluate`: from a corpus to a report on how well a model tells its two classes apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Unpack

from pictale.api.datasets import (
    models_table,
    split_study,
    training_set,
    training_table,
    usable_dataset,
)
from pictale.api.steps import settle, write_report
from pictale.corpora.cohort import Cohort, load_cohort
from pictale.corpora.duplicates import shared_audio, telling_digests
from pictale.corpora.variables import unreadable, variable_named
from pictale.errors import InputError, refuse, some
from pictale.evaluation.cross_validation import cross_validate
from pictale.evaluation.metrics import results
from pictale.evaluation.predictions import HeldOutPredictions
from pictale.evaluation.scoring import Evaluation, Overlap, score
from pictale.evaluation.splits import remarks, stratified_folds, train_then_test
from pictale.extractors.dataset import Dataset
from pictale.extractors.registry import needs_of
from pictale.io.outputs import Output
from pictale.model.provenance import DEMO_STUDY, Provenance
from pictale.options import TRAINING_OPTIONS, Names, Options, PathLike, TableLike, choice, names
from pictale.recipe import Recipe
from pictale.report.evaluation import evaluation_files
from pictale.runtime.executor import Executor


def evaluate(
    corpus: TableLike,
    out: PathLike | None = None,
    *,
    test: TableLike | None = None,
    model: PathLike | None = None,
    split: Literal["participant", "recording"] = "participant",
    hold_out: str | None = None,
    covariates: Names | None = None,
    prevalence: float | None = None,
    **given: Unpack[Options],
) -> Evaluation:
    """Cross-validate a recipe on `corpus`, and write the report and its files to `out`.

    With `test`, train on the corpus and score that one. With `model`, score a saved model on it.
    """
    options, recipe = settle(given, Options)
    shows_leak = choice("--split", split, ("participant", "recording")) == "recording"
    chosen = names(covariates)
    ways = {"test": test is not None, "model": model, "hold-out": hold_out, "split": shows_leak}
    _require_one_way([name for name in ways if ways[name]], options, prevalence)
    if chosen and not model and recipe.training.inner_folds < 2:
        raise InputError("--covariates needs a recipe whose training.inner_folds is 2 or more")
    output = Output.of(out, "evaluate", "metrics.json", "predictions.csv", "report.html")
    with Executor.of(options, output) as executor:
        if model:
            evaluation = _test_saved(Path(model), prevalence, corpus, options, executor, chosen)
        elif test is not None:
            evaluation = _train_then_test(corpus, test, options, recipe, executor, chosen)
        else:
            cohort = load_cohort(corpus, options, needs_of(recipe))
            columns = _covariates([cohort], chosen, executor)
            dataset, splits = split_study(cohort, options, recipe, executor, hold_out)
            predictions = cross_validate(dataset, cohort.classes, splits, recipe, executor)
            provenance = Provenance.of(cohort, dataset, recipe, executor.notes)
            evaluation = score(predictions, [cohort], dataset, provenance, columns)
            if shows_leak:
                evaluation = _beside_leak(evaluation, predictions, dataset, executor)
    return write_report(evaluation, output, evaluation_files)


def demo(out: PathLike | None = "pictale-demo", **given: Unpack[Options]) -> Evaluation:
    """Evaluate the bundled synthetic study, from its audio. The score says nothing about MCI."""
    given["asr"] = given.get("asr") or "openai/whisper-base"
    return evaluate(DEMO_STUDY, out, **given)


def _train_then_test(
    corpus: TableLike,
    test: TableLike,
    options: Options,
    recipe: Recipe,
    executor: Executor,
    covariates: Sequence[str],
) -> Evaluation:
    cohort = load_cohort(corpus, options, needs_of(recipe))
    other = load_cohort(test, options, needs_of(recipe), cohort.classes, cohort.score)
    covariates = _covariates([cohort], covariates, executor)
    if both := sorted({x.person for x in cohort.recordings} & {x.person for x in other.recordings}):
        raise InputError(
            f"{cohort.title} and {other.title} both have participant {some(both)}: remove them "
            "from one, or rename them if they are different people"
        )
    table = training_table(options, [cohort, other], executor)
    training, testing = (
        training_set(cohort, recipe, executor, table),
        usable_dataset(other, recipe, executor, table),
    )
    dataset, splits = (
        training + testing,
        train_then_test(len(training.recordings), len(testing.recordings)),
    )
    refuse(other.source, shared_audio(dataset.recordings))
    executor.note(*remarks(splits, training, recipe))
    predictions = cross_validate(dataset, cohort.classes, splits, recipe, executor)
    provenance = Provenance.of(other, dataset, recipe, executor.notes)
    evaluation = score(predictions, [cohort, other], dataset, provenance, covariates)
    known = cohort.layout, training.features.languages, telling_digests(training.recordings)
    return replace(evaluation, overlap=Overlap.of(testing, other.layout, *known))


def _test_saved(
    folder: Path,
    prevalence: float | None,
    corpus: TableLike,
    options: Options,
    executor: Executor,
    covariates: Sequence[str],
) -> Evaluation:
    from pictale.model.storage import load_model

    model = load_model(folder, executor, prevalence, options.get("asr"))
    detector, profile, recipe = model.detector, model.profile, model.detector.recipe
    names_a_class = "converts_to" not in options  # There, --negative names how people began.
    classes = model.classes.relabelled(
        names(options.get("positive")), names(options.get("negative") if names_a_class else None)
    )
    cohort = load_cohort(corpus, options, needs_of(recipe), classes, model.score)
    covariates = _covariates([cohort], covariates, executor)
    dataset = usable_dataset(
        cohort, recipe, executor, models_table(model, options, cohort.listed, executor)
    )
    executor.note(*model.changes)
    if unlike := Counter(
        why for x in dataset.recordings for why in [*profile.out_of_distribution(x)][:1]
    ):
        example = unlike.most_common()[0][0]
        executor.note(
            f"{unlike.total()} recordings are unlike the training data. Of one: {example}."
        )
    predictions = HeldOutPredictions(
        *(each[None] for each in vars(detector.predict(dataset.features)).values()),
        recordings=dataset.recordings,
        classes=cohort.classes,
        recipe=recipe,
        splits=train_then_test(0, len(dataset.recordings)),
        prevalence=detector.decision.prevalence,
        weights=(detector.weights(dataset.features),),
    )
    provenance = Provenance.of(cohort, dataset, recipe, executor.notes, model.is_synthetic)
    evaluation = score(predictions, [cohort], dataset, provenance, covariates)
    overlap = Overlap.of(dataset, cohort.layout, profile.layout, profile.languages, profile.digests)
    return replace(evaluation, overlap=overlap)


def _beside_leak(
    evaluation: Evaluation, honest: HeldOutPredictions, dataset: Dataset, executor: Executor
) -> Evaluation:
    """With the scores that a split by recording would claim."""
    splits = stratified_folds(honest.targets.ungrouped(), honest.recipe)
    leaky = cross_validate(dataset, honest.classes, splits, honest.recipe, executor, ungrouped=True)
    return replace(
        evaluation, metrics=replace(evaluation.metrics, leaky=results(leaky.by_recording))
    )


def _covariates(cohorts: Sequence[Cohort], given: Sequence[str], executor: Executor) -> list[str]:
    """What the columns were read as."""
    chosen = [variable_named(cohort, name, "--covariates") for cohort in cohorts for name in given]
    executor.note(
        *(
            x
            for each in cohorts
            for name in dict.fromkeys(chosen)
            for x in unreadable(each.recordings, name)
        )
    )
    return list(dict.fromkeys(chosen))


def _require_one_way(ways: Sequence[str], options: Options, prevalence: float | None) -> None:
    if ways[1:]:
        raise InputError(f"--{' and --'.join(ways)} are different ways to test: choose one")
    if prevalence is not None and "model" not in ways:
        raise InputError("--prevalence moves a saved model to a new clinic: it needs --model")
    if "model" in ways and (unused := [name for name in TRAINING_OPTIONS if name in options]):
        raise InputError(f"--model trains nothing, so it takes no --{unused[0]}")
