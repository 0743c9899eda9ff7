"""`compare`: which measures differ between a study's groups, and how they change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from pictale.api.datasets import training_table, usable_dataset
from pictale.api.measures import chosen_sets, table_of
from pictale.api.steps import settle, write_report
from pictale.comparison.study import Comparison, analyse, lacking, sample_of
from pictale.corpora.cohort import Cohort, load_groups
from pictale.corpora.duplicates import shared_audio, shared_words
from pictale.corpora.timeline import timeline
from pictale.corpora.variables import unreadable, variable_named
from pictale.errors import InputError, listing, refuse
from pictale.evaluation.population import describe, flow
from pictale.extractors.registry import needs_of
from pictale.io.outputs import Output
from pictale.io.results import manifest_cells
from pictale.model.provenance import Provenance
from pictale.options import MeasureOptions, Names, PathLike, TableLike, names
from pictale.records import Recording
from pictale.report.comparison import comparison_files
from pictale.runtime.executor import Executor


def compare(
    corpus: TableLike,
    out: PathLike | None = None,
    *,
    set: Names | None = None,
    covariates: Names | None = None,
    score: Names | None = None,
    reference: str | None = None,
    **given: Unpack[MeasureOptions],
) -> Comparison:
    """Compare each group of `corpus` with the `reference` on each measure, and write a report.

    The measures are the markers and any content units, or else those of `set` and `table`.
    """
    options, recipe = settle(given, MeasureOptions)
    has_table = "table" in options
    output = Output.of(out, "compare", "groups.csv", "report.html")
    sets, recipe = chosen_sets(set or (() if has_table else "markers,content"), recipe, has_table)
    with Executor.of(options, output) as executor:
        cohort = load_groups(
            corpus,
            options,
            needs_of(recipe) or {"audio"},
            None if reference is None else str(reference),
        )
        adjusted = [variable_named(cohort, x, "--covariates") for x in names(covariates)]
        scores = [variable_named(cohort, x, "--score") for x in names(score)]
        scores = scores or ["mmse"] * any(each.mmse is not None for each in cohort.recordings)
        executor.note(
            *(x for name in (*adjusted, *scores) for x in unreadable(cohort.recordings, name))
        )
        timeline(cohort.recordings)  # What is wrong with the dates is told before hours of work.
        cohort = _comparable(cohort, cohort.recordings, [x for x in adjusted if x != "language"])
        dataset = usable_dataset(
            cohort, recipe, executor, training_table(options, [cohort], executor)
        )
        refuse(cohort.source, shared_audio(dataset.recordings))
        executor.note(*shared_words(dataset.recordings))
        cohort = _comparable(cohort, dataset.recordings, adjusted)
        studied = {each.name for each in cohort.recordings}
        recordings = [each for each in dataset.recordings if each.name in studied]
        sets = [x for x in sets if set or x in dataset.features.active] or sets
        sample, visits = sample_of(
            cohort, recordings, table_of(dataset, sets, executor), adjusted, scores
        )
        findings = replace(
            analyse(sample, executor.progress), manifest=manifest_cells(cohort, recordings)
        )
    comparison = Comparison(
        **vars(findings),
        sample=sample,
        visits=visits,
        covariates=tuple(adjusted),
        markers={x.name: x for each in dataset.features.extractors.values() for x in each.markers},
        population=describe(recordings, scores),
        flow=flow(cohort, recordings),
        set_aside=Counter(each.reason for each in cohort.set_aside),
        excluded=dataset.excluded,
        provenance=Provenance.of(cohort, dataset, recipe, executor.notes),
    )
    return write_report(comparison, output, comparison_files)


def _comparable(cohort: Cohort, usable: Sequence[Recording], covariates: Sequence[str]) -> Cohort:
    """Without the people who cannot be adjusted, or whose group is too small."""
    lost = {each.recording: each for each in lacking(usable, covariates)}
    if not any(x.label in cohort.classes.negative for x in usable if x.name not in lost):
        heading = (
            f"has too few usable people in the reference group, {cohort.classes.negative_name}. "
            "It needs five."
        )
        raise InputError(
            listing(heading, list(dict.fromkeys(x.reason for x in lost.values()))), cohort.source
        )
    kept = tuple(each for each in cohort.recordings if each.name not in lost)
    return replace(cohort, recordings=kept, set_aside=(*cohort.set_aside, *lost.values()))
