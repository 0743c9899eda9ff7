"""`check`: what a corpus holds and what is wrong with it, without loading a model."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

from pictale.corpora.classes import Classes, choose_classes
from pictale.corpora.cohort import require_both_classes, select_cohort
from pictale.corpora.columns import column_kinds
from pictale.corpora.drafting import draft_manifest
from pictale.corpora.duplicates import shared_audio
from pictale.corpora.feature_table import table_to_train_on
from pictale.corpora.inputs import read_inputs
from pictale.corpora.inspection import inspect_files
from pictale.corpora.pictures import content_problems
from pictale.corpora.reading import survey
from pictale.corpora.rows import COLUMNS
from pictale.errors import InputError, counted
from pictale.io.files import replacing
from pictale.io.results import Cell, Tabular
from pictale.io.sheets import Source, as_source, path_of
from pictale.options import Names, Options, PathLike, TableLike, Visits, checked, names
from pictale.records import Corpus, Problem, Recording, grouped

COUNTED = ("label", "language", "sex", "picture")
_MOST_LABELS = 6


@dataclass(frozen=True)
class Count:
    participants: int
    recordings: int


@dataclass(frozen=True, repr=False)
class Check(Tabular):
    """What was found, and what is wrong. As a table, it has a row for each problem."""

    source: Path
    layout: str
    problems: tuple[Problem, ...]
    """Those that stop an evaluation come first."""
    total: Count = Count(0, 0)
    counts: Mapping[str, Mapping[str | None, Count]] = field(default_factory=dict)
    """By `label`, `language`, `sex` and `picture`, and then by value. None stands for no value."""
    hours: float = 0.0
    classes: Classes | None = None
    """What an evaluation would compare."""
    written: Path | None = None
    """The manifest, if this check wrote it."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """By its header, what each column of a manifest was read as."""
    needs_table: bool = False
    """Whether it has neither audio nor transcripts, and was checked without a feature table."""
    header = ("where", "message", "stops")

    @property
    def can_evaluate(self) -> bool:
        return not any(problem.stops for problem in self.problems)

    @property
    def gist(self) -> str:
        verdict = "can" if self.can_evaluate else "cannot"
        recordings, problems = (
            counted(self.total.recordings, "recording"),
            counted(len(self.problems), "problem"),
        )
        return f"{recordings} with {problems}, which {verdict} be evaluated"

    def table_rows(self) -> Iterator[dict[str, Cell]]:
        return ({name: getattr(x, name) for name in self.header} for x in self.problems)


def check(
    corpus: TableLike,
    *,
    positive: Names | None = None,
    negative: Names | None = None,
    visits: Visits | None = None,
    table: TableLike | None = None,
    pattern: str | None = None,
    export: TableLike | None = None,
    columns: Mapping[str, str] | None = None,
    out: PathLike | None = None,
) -> Check:
    """List what a corpus holds and every problem with it.

    With a `pattern` such as `{participant}_v{visit}_{picture}`, `corpus` is a bare folder, and a
    manifest is first written for it, to `out` or into the folder. `export` is a clinic's table to
    join, and `columns` gives its name for each manifest column: `{"label": "Diagnosis"}`.
    """
    options = checked(
        {"positive": positive, "negative": negative, "visits": visits, "table": table}, Options
    )
    source = as_source(corpus)
    if (pattern is None and (export is not None or out)) or (columns and export is None):
        raise InputError("--export and --out need --pattern, and --column needs --export")
    if isinstance(source, Path) and not source.exists():
        raise InputError("does not exist", source)
    if pattern is None:
        return _check(source, options)
    manifest = Path(out) if out else path_of(source) / "manifest.csv"
    clinic = None if export is None else as_source(export)
    draft = draft_manifest(path_of(source), manifest, pattern, clinic, columns or {})
    _write_new(manifest, draft.text)
    found = _check(manifest, options)
    return replace(found, problems=(*found.problems, *draft.problems), written=manifest)


def _check(source: Source, options: Options) -> Check:
    try:
        corpus = survey(source, ("participant", "label")) or _bare(path_of(source))
    except InputError as error:
        return Check(path_of(source), "unknown", (_as_problem(error, path_of(source)),))
    found = inspect_files(corpus)
    with_input, of_inputs = _inputs(corpus, options.get("table"))
    needs_table = not (with_input or "table" in options)
    usable = {
        x.name for x in found.usable(corpus.recordings) if needs_table or x.name in with_input
    }
    classes, obstacles = _classes(corpus, options, usable, found.seconds)
    problems = [
        *corpus.problems,
        *(Problem(each.recording, each.reason, stops=False) for each in corpus.excluded),
        *(Problem(each.origin or each.name, fault, stops=False) for each, fault in found.faults),
        *found.warnings,
        *content_problems(corpus, corpus.recordings),
        *of_inputs,
        *obstacles,
        *found.left_out,
    ]
    return Check(
        corpus.source,
        corpus.layout,
        tuple(sorted(problems, key=lambda problem: not problem.stops)),
        _count(corpus.recordings),
        {column: _counts(corpus.recordings, column) for column in COUNTED},
        sum(found.seconds.values()) / 3600,
        classes,
        columns=_columns(corpus),
        needs_table=needs_table,
    )


def _bare(folder: Path) -> Corpus:
    corpus = read_inputs([folder])
    advice = (
        "there is no manifest.csv, and the layout is not a known one. To write a manifest, add "
        "--pattern '{participant}_v{visit}_{picture}' (changed to fit the files' names) and "
        "--export TABLE --column participant=ID --column label=Diagnosis"
    )
    return replace(corpus, problems=(Problem(folder.name, advice), *corpus.problems))


def _classes(
    corpus: Corpus, options: Options, usable: Container[str], seconds: Mapping[str, float]
) -> tuple[Classes | None, list[Problem]]:
    """What an evaluation would compare, and what stands in its way."""

    def obstacles(positive: Sequence[str], negative: Sequence[str]) -> list[Problem]:
        try:
            cohort = select_cohort(corpus, options | {"positive": positive, "negative": negative})
            studied = [each for each in cohort.recordings if each.name in usable]
            require_both_classes(cohort, studied)
        except InputError as error:
            return [_as_problem(error, corpus.source)]
        return shared_audio(studied, seconds)

    labels = sorted({each.label for each in corpus.recordings if each.label and each.participant})
    if not labels and any(problem.stops for problem in corpus.problems):
        return None, []
    asked = names(options.get("positive")), names(options.get("negative"))
    try:
        return choose_classes(corpus, *asked), obstacles(*asked)
    except InputError as error:
        if any(asked) or len(labels) < 2:
            return None, [_as_problem(error, corpus.source)]
        # A study with several labels can be evaluated if some two of them can be compared.
        sizes = _counts(corpus.recordings, "label")
        largest = sorted(labels, key=lambda label: -sizes[label].participants)[:_MOST_LABELS]
        least = min((obstacles([one], [other]) for one, other in combinations(largest, 2)), key=len)
        return None, [_as_problem(error, corpus.source, stops=False), *least]


def _as_problem(error: InputError, source: Path, stops: bool = True) -> Problem:
    if isinstance(error.subject, Path):
        return Problem(error.subject.name, f"it {error.cause}", stops)
    return Problem(source.name, str(error), stops)


def _inputs(corpus: Corpus, table: TableLike | None) -> tuple[set[str], list[Problem]]:
    """The recordings of which an expert could read something, and what is wrong there."""
    with_input = {each.name for each in corpus.recordings if each.audio or each.transcript_file}
    if table is not None:
        try:
            features, problems = table_to_train_on(table, [corpus])
        except InputError as error:
            return {each.name for each in corpus.recordings}, [
                _as_problem(error, path_of(as_source(table)))
            ]
        return with_input | features.rows.keys(), problems
    message = "neither audio nor a transcript, and can be evaluated only with --table"
    if corpus.recordings and not with_input:
        return with_input, [Problem(corpus.source.name, f"it names {message}", stops=False)]
    bare = (each for each in corpus.recordings if each.name not in with_input)
    return with_input, [Problem(r.origin, f"{r.name} has {message}", stops=False) for r in bare]


def _columns(corpus: Corpus) -> dict[str, str]:
    kinds = column_kinds(corpus.recordings)
    return {
        header: name if name in COLUMNS else kinds.get(name, "empty")
        for name, header in corpus.headers.items()
    }


def _count(recordings: Sequence[Recording]) -> Count:
    return Count(len({each.participant for each in recordings} - {None}), len(recordings))


def _counts(recordings: Sequence[Recording], column: str) -> dict[str | None, Count]:
    groups = grouped(recordings, lambda each: getattr(each, column))
    order = sorted(groups, key=lambda value: (value is None, value))
    return {value: _count(groups[value]) for value in order}


def _write_new(path: Path, text: str) -> None:
    # Without the byte-order mark, Excel garbles names that are not ASCII.
    content = text.encode("utf-8-sig", errors="backslashreplace")
    if path.exists():
        if path.is_file() and path.read_bytes() == content:
            return
        raise InputError("exists, and is never overwritten: remove it, or give --out", path)
    try:
        with replacing(path) as part:
            part.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"cannot be written ({error.strerror}): choose another --out", path
        ) from None
