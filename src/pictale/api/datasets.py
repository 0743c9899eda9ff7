"""From a corpus to a dataset: transcribe, extract the features, and check what came of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pictale.corpora.cohort import Cohort, require_both_classes
from pictale.corpora.content_tables import DRAFT_COLUMN
from pictale.corpora.duplicates import shared_audio, shared_words
from pictale.corpora.feature_table import table_for_model, table_to_train_on
from pictale.corpora.headers import column_named
from pictale.corpora.pictures import content_problems, with_pictures
from pictale.errors import InputError, listing, refuse
from pictale.evaluation.splits import Splits, make_splits, remarks
from pictale.extractors.dataset import Dataset
from pictale.extractors.extraction import extract_features, fetch_models, without_silent
from pictale.extractors.registry import find_extractor, load_extractors, needs_of
from pictale.io.cells import fold
from pictale.io.sheets import as_source, path_of
from pictale.options import Options
from pictale.recipe import Recipe
from pictale.records import Corpus, FeatureTable
from pictale.runtime.executor import Batch, Executor
from pictale.transcription.pipeline import Depth, transcribe

if TYPE_CHECKING:
    from pictale.model.storage import Model


def build_dataset(
    corpus: Corpus,
    recipe: Recipe,
    executor: Executor,
    table: FeatureTable | None = None,
    depth: Depth = "language",
) -> Dataset:
    """A recording that cannot be used is excluded, with the reason."""
    extractors = load_extractors(recipe, executor.device, table.columns if table else ())
    fetch_models(extractors, corpus.recordings)  # Not after hours of transcription.
    refuse(corpus.source, content_problems(corpus, corpus.recordings))
    if executor.out:
        executor.cache.note_output(executor.out, corpus.places(corpus.whole or corpus.recordings))
    depth = "words" if "words" in needs_of(recipe) else depth
    transcribed = transcribe(corpus.recordings, recipe, executor, depth, corpus.whole)
    # A picture's file goes by the language, which may only now be known.
    recordings = with_pictures(corpus, transcribed.done.values())
    if "content" in needs_of(recipe):
        executor.note(*content_problems(corpus, corpus.whole or recordings))
    rows = table.rows if table else {}
    done = {each.name: replace(each, table_row=rows.get(each.name, ())) for each in recordings}
    batch = Batch(done, corpus.excluded + transcribed.failed)
    return extract_features(batch, extractors, recipe, executor)


def usable_dataset(
    cohort: Cohort, recipe: Recipe, executor: Executor, table: FeatureTable | None
) -> Dataset:
    """As `build_dataset`, with the user told of warnings and exclusions. It is never empty."""
    if renamed := [f"'{x}' as {name}" for name, x in cohort.headers.items() if fold(x) != name]:
        executor.note(f"The manifest's headers were read as follows: {', '.join(renamed)}.")
    executor.note(*cohort.problems)
    dataset = without_silent(build_dataset(cohort, recipe, executor, table), recipe)
    for each in dataset.excluded:
        executor.progress.note(f"Excluded {each.recording}: {each.reason}")
    if not dataset.recordings:
        reasons = list(dict.fromkeys(each.reason for each in dataset.excluded))
        raise InputError(listing(f"no recording of {cohort.title} can be used:", reasons, most=5))
    return dataset


def training_set(
    cohort: Cohort, recipe: Recipe, executor: Executor, table: FeatureTable | None
) -> Dataset:
    """As `usable_dataset`. It has people of both classes, and no one's audio under another name."""
    dataset = usable_dataset(cohort, recipe, executor, table)
    require_both_classes(cohort, dataset.recordings, (each.reason for each in dataset.excluded))
    refuse(cohort.source, shared_audio(dataset.recordings))
    executor.note(*shared_words(dataset.recordings))
    if "content" in needs_of(recipe) and any(
        x.content and x.content.is_draft for x in dataset.recordings
    ):
        executor.note(
            "The model does not read drafted content units, since they came from everyone's words, "
            f"test folds included. Edit the tables, and then delete their column {DRAFT_COLUMN}."
        )
    return dataset


def split_study(
    cohort: Cohort,
    options: Options,
    recipe: Recipe,
    executor: Executor,
    hold_out: str | None = None,
) -> tuple[Dataset, Splits]:
    """A cohort's training set, and its folds."""
    table = training_table(options, [cohort], executor)
    if hold_out and column_named(cohort, hold_out) != "language":
        make_splits(cohort, cohort.recordings, recipe, hold_out)  # What is known is checked early.
    dataset = training_set(cohort, recipe, executor, table)
    splits = make_splits(cohort, dataset.recordings, recipe, hold_out)
    executor.note(*remarks(splits, dataset, recipe))
    return dataset, splits


def training_table(
    options: Options, cohorts: Sequence[Cohort], executor: Executor
) -> FeatureTable | None:
    if (source := options.get("table")) is None:
        return None
    table, problems = table_to_train_on(source, [each.listed for each in cohorts])
    refuse(path_of(as_source(source)), problems)
    executor.note(*problems)
    return table


def models_table(
    model: "Model", options: Options, corpus: Corpus, executor: Executor
) -> FeatureTable | None:
    """The feature table, with the columns that a saved model needs."""
    source, fitted = options.get("table"), model.detector.preprocessor
    expert = next((name for name in fitted.columns if "table" in find_extractor(name).needs), None)
    if expert is None and source is None:
        return None
    if expert is None:
        raise InputError("the model was trained without a feature table, so it takes no --table")
    if source is None:
        raise InputError("the model was trained with a feature table: give one with --table")
    columns, scaling = fitted.columns[expert], fitted.scalings[expert]
    table, problems = table_for_model(source, corpus, columns, scaling.distances)
    executor.note(*problems)
    return table
