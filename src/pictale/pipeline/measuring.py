"""`features`: from recordings to a table of named measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import Unpack, cast

from pictale.errors import InputError
from pictale.extractors import acoustic, markers
from pictale.options import Names, PathLike, RecipeOptions
from pictale.pipeline.cases import find_cases
from pictale.pipeline.job import Job, choices
from pictale.pipeline.listening import Need
from pictale.pipeline.observing import expert_inputs
from pictale.pipeline.outputs import Output
from pictale.pipeline.sources import read_sources
from pictale.recipe import ExpertName
from pictale.records import Exclusion, FeatureTable
from pictale.spreadsheets import to_csv

_COLUMNS = {"acoustic": acoustic.NAMES, "markers": tuple(each.name for each in markers.MARKERS)}


@dataclass(frozen=True)
class Measures:
    table: FeatureTable
    excluded: tuple[Exclusion, ...]
    out: Path | None


def features(
    inputs: PathLike | Sequence[PathLike],
    out: PathLike | None = None,
    *,
    set: Names = "acoustic",
    **options: Unpack[RecipeOptions],
) -> Measures:
    """Measure each recording, and write a row for it to the CSV file `out`."""
    job = Job.of(options, RecipeOptions)
    groups = cast(Sequence[ExpertName], choices("--set", set, tuple(_COLUMNS)))
    corpus = read_sources(inputs, job)
    file = Path(out) if out else None
    if file and file.suffix.lower() != ".csv":
        raise InputError(f"--out is {file}, but the table is CSV: end its name with .csv")
    if file:
        _output(file).reserve([file.name])
    need: Need = "words" if "markers" in groups else "speakers"
    found = find_cases(job.as_asked(corpus.recordings), job, need, with_sound=False)
    batches = {group: expert_inputs(group, found.done, job) for group in groups}
    failed = {each.recording: each for batch in batches.values() for each in batch.failed}
    rows: dict[str, tuple[float, ...]] = {name: () for name in found.done if name not in failed}
    for group, batch in batches.items():
        for name in rows:
            measured = batch.done.get(name)
            rows[name] += (
                tuple(measured.values.tolist()) if measured else (nan,) * len(_COLUMNS[group])
            )
            if not measured:
                cause = "no words" if group == "markers" else "no audio, or too little sound"
                job.bench.progress.note(f"The {group} columns of {name} are empty: it has {cause}.")
    table = FeatureTable(tuple(name for group in groups for name in _COLUMNS[group]), rows)
    if file and rows:
        content = to_csv(
            ("recording", *table.columns), ((name, *row) for name, row in rows.items())
        )
        _output(file).publish({file.name: content})
    return Measures(
        table, (*corpus.excluded, *found.failed, *failed.values()), file if rows else None
    )


def _output(file: Path) -> Output:
    return Output(file.parent, "features", accumulates=True)
