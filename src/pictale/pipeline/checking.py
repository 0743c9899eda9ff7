"""`check`: what a corpus holds and what is wrong with it, without loading a model."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple, cast, get_args

from pictale.cohort import Sides, choose_sides, require_both_sides, select_cohort
from pictale.corpora import Findings, draft_manifest, examine, grouped, read_inputs, survey
from pictale.corpora.columns import column_kinds
from pictale.corpora.reading import resolved
from pictale.corpora.rows import COLUMNS
from pictale.errors import InputError
from pictale.options import Names, PathLike, Visits
from pictale.pipeline.job import choice, names
from pictale.pipeline.user_table import screened
from pictale.records import Corpus, Problem, Recording
from pictale.replacing import replacing

COUNTED = ("label", "language", "sex", "picture")
_MOST_LABELS = 6


@dataclass(frozen=True)
class Count:
    participants: int
    recordings: int


@dataclass(frozen=True)
class Check:
    """What was found, and what is wrong."""

    source: Path
    layout: str
    problems: tuple[Problem, ...]
    """Those that stop an evaluation come first."""
    total: Count = Count(0, 0)
    counts: Mapping[str, Mapping[str | None, Count]] = field(default_factory=dict)
    """By `label`, `language`, `sex` and `picture`, and then by value. None stands for no value."""
    hours: float = 0.0
    sides: Sides | None = None
    """What an evaluation would compare."""
    written: Path | None = None
    """The manifest, if this check wrote it."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """By its header, what each column of a manifest was read as."""
    needs_table: bool = False
    """Whether it has neither audio nor transcripts, and was checked without a feature table."""

    @property
    def can_evaluate(self) -> bool:
        return not any(problem.stops for problem in self.problems)


def check(
    corpus: PathLike,
    *,
    positive: Names | None = None,
    negative: Names | None = None,
    visits: Visits | None = None,
    table: PathLike | None = None,
    pattern: str | None = None,
    export: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    out: PathLike | None = None,
) -> Check:
    """List what a corpus holds and every problem with it.

    With a `pattern` such as `{participant}_v{visit}_{picture}`, `corpus` is a bare folder, and a
    manifest is first written for it, to `out` or into the folder. `export` is a clinic's table to
    join, and `columns` gives its name for each manifest column: `{"label": "Diagnosis"}`.
    """
    source = Path(corpus)
    chosen = cast(Visits, choice("--visits", visits, get_args(Visits)))
    question = _Question(names(positive), names(negative), chosen, Path(table) if table else None)
    if (pattern is None and (export or out)) or (columns and not export):
        raise InputError("--export and --out need --pattern, and --column needs --export")
    if not source.exists():
        raise InputError(f"{source} does not exist")
    if pattern is None:
        return _check(source, question)
    manifest = Path(out) if out else source / "manifest.csv"
    clinic = Path(export) if export else None
    draft = draft_manifest(source, manifest, pattern, clinic, columns or {})
    _write_new(manifest, draft.text)
    found = _check(manifest, question)
    return replace(found, problems=(*found.problems, *draft.problems), written=manifest)


class _Question(NamedTuple):
    positive: Sequence[str]
    negative: Sequence[str]
    visits: Visits
    table: Path | None


def _check(source: Path, question: _Question) -> Check:
    try:
        corpus = survey(source, ("participant", "label")) or _bare(source)
    except InputError as error:
        return Check(source, "unknown", (_about(resolved(source), error),))
    findings = examine(corpus)
    with_input, of_inputs = _inputs(corpus, question.table)
    needs_table = not (with_input or question.table)
    usable = {each.name for each in corpus.recordings if needs_table or each.name in with_input}
    usable -= {each.recording for each in findings.unusable}
    sides, obstacles = _sides(corpus, findings, usable, question)
    problems = [*findings.problems, *of_inputs, *obstacles]
    return Check(
        corpus.source,
        corpus.layout,
        tuple(sorted(problems, key=lambda problem: not problem.stops)),
        _count(corpus.recordings),
        {column: _counts(corpus.recordings, column) for column in COUNTED},
        sum(findings.seconds.values()) / 3600,
        sides,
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


def _sides(
    corpus: Corpus, findings: Findings, usable: Container[str], question: _Question
) -> tuple[Sides | None, list[Problem]]:
    """What an evaluation would compare, and what stands in its way."""
    labels = sorted({each.label for each in corpus.recordings if each.label and each.participant})
    if not labels and any(problem.stops for problem in corpus.problems):
        return None, []
    try:
        sides = choose_sides(corpus, question.positive, question.negative)
    except InputError as error:
        if question.positive or question.negative or len(labels) < 2:
            return None, [_about(corpus.source, error)]
        # A study with several labels can be evaluated if some two of them can be compared.
        sizes = _counts(corpus.recordings, "label")
        largest = sorted(labels, key=lambda label: -sizes[label].participants)[:_MOST_LABELS]
        pairs = (Sides((one,), (other,)) for one, other in combinations(largest, 2))
        obstacles = [_obstacles(corpus, findings, usable, each, question.visits) for each in pairs]
        return None, [_about(corpus.source, error, stops=False), *min(obstacles, key=len)]
    return sides, _obstacles(corpus, findings, usable, sides, question.visits)


def _obstacles(
    corpus: Corpus, findings: Findings, usable: Container[str], sides: Sides, visits: Visits
) -> list[Problem]:
    try:
        cohort = select_cohort(corpus, sides.positive, sides.negative, visits)
        studied = {each.name: each for each in cohort.recordings if each.name in usable}
        require_both_sides(studied.values(), sides, str(corpus.source))
    except InputError as error:
        return [_about(corpus.source, error)]
    return findings.shared_audio(studied)


def _about(source: Path, error: InputError, stops: bool = True) -> Problem:
    message, own_name = str(error), f"{source} "
    is_subject = message.startswith(own_name)
    return Problem(source.name, "it " * is_subject + message.removeprefix(own_name), stops)


def _inputs(corpus: Corpus, table: Path | None) -> tuple[set[str], list[Problem]]:
    """The recordings of which an expert could read something, and what is wrong there."""
    with_input = {each.name for each in corpus.recordings if each.audio or each.transcript}
    if table:
        try:
            features, problems = screened(table, [corpus])
        except InputError as error:
            return {each.name for each in corpus.recordings}, [_about(table, error)]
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
        raise InputError(f"{path} exists, and is never overwritten: remove it, or give --out")
    try:
        with replacing(path) as part:
            part.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}): choose another --out"
        ) from None
