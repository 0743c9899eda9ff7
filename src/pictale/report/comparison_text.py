"""A comparison in sentences: its findings, and its methods."""

from collections.abc import Iterator

import numpy as np

from pictale.comparison.models import LEVEL
from pictale.comparison.study import Comparison
from pictale.errors import counted
from pictale.evaluation.intervals import Score
from pictale.report.methods import measurement, selection, sizes
from pictale.report.wording import capitalised, column_name, listed, number, scored

_NAMED = 3


def title_of(comparison: Comparison, measure: str) -> str:
    return comparison.markers[measure].title if measure in comparison.markers else measure


def adjusted_for(comparison: Comparison) -> list[str]:
    """Only what varies."""
    visits, names = comparison.visits, list(map(column_name, comparison.covariates))
    languages = len({each.language for each in visits})
    names += ["language"] * (languages > 1) + ["picture"] * (
        int(comparison.sample.picture.max()) >= languages
    )
    return list(dict.fromkeys(names))


def summary(comparison: Comparison) -> list[str]:
    """The first sentence is the headline."""
    parts = (_headline, _groups, _unadjusted, _correlations, _changes)
    return [
        *(x for part in parts for x in part(comparison)),
        *selection(comparison.set_aside, len(comparison.excluded)),
    ]


def methods(comparison: Comparison) -> str:
    return " ".join(_methods(comparison))


def _headline(comparison: Comparison) -> Iterator[str]:
    reference, *others = comparison.sample.groups
    tested = {x.measure for x in comparison.groups if not np.isnan(x.p)}
    if not tested:
        yield "No group could be compared." if others else f"There is only one group, {reference}."
        return
    clear = len({x.measure for x in comparison.clear})
    who = ("some group" if clear else "any group") if others[1:] else others[0]
    verb = "differ" if clear > 1 else "differs" if clear else "is shown to differ"
    yield (
        f"Of {counted(len(tested), 'measure')}, {clear or 'none'} {verb} between {who} and "
        f"{reference}, at a false discovery rate of 5%."
    )


def _groups(comparison: Comparison) -> Iterator[str]:
    for group in comparison.sample.groups[1:]:
        own = [x for x in comparison.groups if x.group == group and not np.isnan(x.p)]
        clear = sorted((x for x in own if x.q < LEVEL), key=lambda each: -abs(each.effect))
        if not own:
            yield (
                f"{group} could not be compared: too few of its people have values, or it cannot "
                "be told from what was adjusted for, as when it alone had some picture or "
                "examiner."
            )
        elif clear:
            largest = (
                f"{title_of(comparison, x.measure)} at {scored(Score(x.effect, x.low, x.high))}"
                for x in clear[:_NAMED]
            )
            yield (
                f"{group} differs in {counted(len(clear), 'measure')}"
                f"{', most of all in' if len(clear) > _NAMED else ':'} {listed(largest)}. The unit "
                "is the standard deviation."
            )
        else:
            margin = float(np.median([x.high - x.low for x in own])) / 2
            yield (
                f"{group} has no clear difference. The intervals reach about "
                f"{number(margin, '.1f')} standard deviations either way, so real differences may "
                "have been missed."
            )


def _unadjusted(comparison: Comparison) -> Iterator[str]:
    """Groups that are not matched may differ in their speech for that reason alone."""
    for name in ("age", "education"):
        known = [
            x for group in comparison.population.values() if (x := group.numbers[name]) and x.sd
        ]
        gap = np.ptp([x.mean for x in known]) if known else 0
        if (
            name not in comparison.covariates
            and known
            and gap > np.mean([x.sd or 0 for x in known]) / 2
        ):
            yield (
                f"The groups' mean {name} differs by up to {gap:.1f} years, which may explain a "
                "finding: add it to --covariates."
            )


def _correlations(comparison: Comparison) -> Iterator[str]:
    for score in comparison.sample.scores:
        own = [x for x in comparison.correlations if x.score == score]
        clear = sorted((x for x in own if x.q < LEVEL), key=lambda each: -abs(each.r))
        if clear:
            best = (
                f"{title_of(comparison, clear[0].measure)} at r = "
                f"{scored(Score(clear[0].r, clear[0].low, clear[0].high))}"
            )
            yield (
                f"{capitalised(column_name(score))} is correlated with "
                f"{counted(len(clear), 'measure')}{', most of all' if clear[1:] else ':'} {best}."
            )
        else:
            yield f"No measure is shown to be correlated with {column_name(score)}."


def _changes(comparison: Comparison) -> Iterator[str]:
    reference, clear = (
        comparison.sample.groups[0],
        sorted((x for x in comparison.changes if x.q < LEVEL), key=lambda x: x.p),
    )
    if clear:
        named = (f"{title_of(comparison, x.measure)} in {x.group}" for x in clear[:_NAMED])
        yield (
            f"Change over time differs from that of {reference} in {counted(len(clear), 'case')}"
            f"{', most surely' if len(clear) > _NAMED else ':'} {listed(named)}."
        )
    elif any(not np.isnan(each.p) for each in comparison.changes):
        yield f"No measure is shown to change otherwise than in {reference}."
    elif comparison.sample.order.any() and not comparison.changes:
        yield "Change was not measured, since no group has five people who came back."


def _methods(comparison: Comparison) -> Iterator[str]:
    made, sample = comparison.provenance, comparison.sample
    recordings = counted(
        len(sample.visit), "synthetic recording" if made.is_synthetic else "recording"
    )
    people = counted(int(sample.person.max()) + 1, "participant")
    yield (
        f"We analysed {recordings} of {people} ({sizes(comparison.population)}) with pictale "
        f"{made.versions['pictale']}."
    )
    yield from selection(comparison.set_aside, len(comparison.excluded))
    yield from measurement(made)
    yield f"The measures were {listed(made.features.values()) or 'of sound quality'}."
    if len(sample.visit) > len(sample.person):
        yield "Each was averaged over the recordings of a visit."
    first, names = " at first visits" * bool(sample.order.any()), adjusted_for(comparison)
    adjusted = f", adjusted for {listed(names)}" if names else ""
    if comparison.groups:
        yield (
            f"Each group was compared with {sample.groups[0]}{first} by least squares with the "
            f"participant as the unit{adjusted}, with HC2 standard errors and Satterthwaite's "
            "degrees of freedom. Effects are in the two groups' pooled standard deviations, with "
            "95% intervals from the noncentral t distribution."
        )
    if comparison.correlations:
        yield (
            f"Correlations with {listed(map(column_name, sample.scores))}{first} are Spearman's, "
            f"over all groups{adjusted}."
        )
    if comparison.changes:
        yield (
            f"Change a {sample.time_unit} came from linear mixed models (REML) with a slope for "
            f"each baseline group{adjusted}. Participants had random intercepts and, where five "
            "had three visits and the model converged, random slopes."
        )
    if comparison.retest:
        yield (
            "Test-retest reliability is ICC(2,1) between the first two visits of "
            f"{sample.groups[0]}, whose change also set the practice-adjusted reliable change "
            "index."
        )
    if comparison.pictures:
        yield "Agreement across pictures is ICC(3,1)."
    if (comparison.retest or comparison.pictures) and sample.picture.any():
        yield "Each picture's mean was subtracted before any ICC was computed."
    yield (
        "The false discovery rate was held at 5% within each kind of test (Benjamini and Hochberg)."
    )
