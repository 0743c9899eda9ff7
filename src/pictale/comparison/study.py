"""From a table of measures to all that `compare` reports."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pictale.arrays import Floats
from pictale.comparison.change import Slope, changes
from pictale.comparison.differences import Correlation, Difference, correlations, differences
from pictale.comparison.models import LEVEL, with_q
from pictale.comparison.reliability import Agreement, Retest, across_pictures, retest
from pictale.comparison.sample import FEWEST, Sample
from pictale.corpora.cohort import Cohort
from pictale.corpora.timeline import timeline
from pictale.corpora.variables import covariate, numbers
from pictale.errors import counted
from pictale.evaluation.baselines import as_columns
from pictale.evaluation.population import FlowStep, Group
from pictale.extractors.protocol import Marker
from pictale.io.results import Cell, Tabular
from pictale.model.provenance import Provenance
from pictale.model.targets import numbered
from pictale.records import Exclusion, FeatureTable, Recording
from pictale.runtime.progress import Progress


@dataclass(frozen=True, repr=False)
class Findings(Tabular):
    """As a table, it has a row for each measure and each group but the reference."""

    groups: tuple[Difference, ...]
    correlations: tuple[Correlation, ...]
    changes: tuple[Slope, ...]
    retest: tuple[Retest, ...]
    pictures: tuple[Agreement, ...]
    header = tuple(Difference.__annotations__)

    @property
    def clear(self) -> list[Difference]:
        """The differences that hold at a false discovery rate of 5%, the surest first."""
        return sorted((x for x in self.groups if x.q < LEVEL), key=lambda each: each.p)

    @property
    def gist(self) -> str:
        tested = sum(not np.isnan(each.p) for each in self.groups)
        return f"{len(self.clear)} clear of {counted(tested, 'difference')}"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        return map(vars, self.groups)


@dataclass(frozen=True, repr=False)
class Comparison(Findings):
    sample: Sample
    visits: tuple[Recording, ...]
    """A recording of each of the sample's visits."""
    covariates: tuple[str, ...]
    markers: Mapping[str, Marker]
    population: Mapping[str, Group]
    flow: tuple[FlowStep, ...]
    set_aside: Mapping[str, int]
    excluded: tuple[Exclusion, ...]
    provenance: Provenance
    out: Path | None = None


def analyse(sample: Sample, progress: Progress) -> Findings:
    """Each kind of test is a family of its own for the false discovery rate."""

    def each_measure[T](
        test: Callable[[Sample, int], Iterable[T]], title: str = ""
    ) -> tuple[T, ...]:
        rows: list[T] = []
        for measure in range(count := len(sample.measures)):
            rows += test(sample, measure)
            if title:
                progress.update(title, measure + 1, count)
        return tuple(rows)

    returns = sample.order.any()
    return Findings(
        with_q(each_measure(differences, "Comparing groups")),
        with_q(each_measure(correlations)),
        with_q(each_measure(changes, "Fitting mixed models")) if returns else (),
        each_measure(retest) if returns else (),
        each_measure(across_pictures) if len(sample.visit) > len(sample.person) else (),
    )


def lacking(recordings: Sequence[Recording], covariates: Sequence[str]) -> Iterator[Exclusion]:
    """The recordings of people who lack a covariate at every visit, or whose group is too small."""
    reasons: dict[str, str] = {}
    for name in covariates:
        known = {
            x.person
            for x, value in zip(recordings, covariate(recordings, name), strict=True)
            if value is not None
        }
        reasons = {x.person: f"no {name}" for x in recordings if x.person not in known} | reasons
    sizes = Counter({x.person: x.label for x in recordings if x.person not in reasons}.values())
    for each in recordings:
        if each.person in reasons or sizes[each.label] < FEWEST:
            yield Exclusion(
                each.name, reasons.get(each.person, f"the group {each.label} has under five people")
            )


def sample_of(
    cohort: Cohort,
    recordings: Sequence[Recording],
    table: FeatureTable,
    covariates: Sequence[str],
    scores: Sequence[str],
) -> tuple[Sample, tuple[Recording, ...]]:
    """With a recording of each visit. A measure that no one has is left out."""
    matrix = np.array([table.rows[each.name] for each in recordings])
    measured, labels = ~np.isnan(matrix).all(axis=0), {each.label for each in recordings}
    groups = [x for x in (*cohort.classes.negative, *cohort.classes.positive) if x in labels]
    times = timeline(recordings)
    visit = numbered([(x.person, times.time(x), x.visit_order) for x in recordings])
    firsts = np.unique(visit, return_index=True)[1]
    visits = tuple(recordings[row] for row in firsts.tolist())
    person, time = numbered([x.person for x in visits]), np.array(list(map(times.time, visits)))

    def at_first_visit(name: str) -> Floats:
        values = covariate(recordings, name)
        in_order = (row for row in np.argsort(-visit) if values[row] is not None)
        earliest = {recordings[row].person: values[row] for row in in_order}
        columns = as_columns([earliest[each.person] for each in visits])
        return np.asarray((columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-9))

    sample = Sample(
        [name for name, is_measured in zip(table.columns, measured, strict=True) if is_measured],
        groups,
        matrix[:, measured],
        visit,
        numbered([(x.language or "", x.picture or "") for x in recordings]),
        person,
        np.array([groups.index(each.label or "") for each in visits]),
        time - time[np.searchsorted(person, person)],
        np.column_stack([np.empty((len(visits), 0)), *map(at_first_visit, covariates)]),
        {name: np.array(numbers(recordings, name), float)[firsts] for name in scores},
        times.unit,
    )
    return sample, visits
