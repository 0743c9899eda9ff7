"""`check`: what a corpus holds and what is wrong with it, without loading a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, cast, get_args

from pictale.cohort import FEWEST_PER_SIDE, Sides, require_both_sides, select_cohort
from pictale.corpora import Findings, draft_manifest, examine, grouped, read_inputs, survey
from pictale.errors import InputError
from pictale.options import Names, PathLike, Visits
from pictale.pipeline.job import choice, names
from pictale.records import Corpus, Problem, Recording
from pictale.replacing import replacing

COUNTED = ("label", "language", "sex", "picture")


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

    @property
    def can_evaluate(self) -> bool:
        return not any(problem.stops for problem in self.problems)


def check(
    corpus: PathLike,
    *,
    positive: Names | None = None,
    negative: Names | None = None,
    visits: Visits | None = None,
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
    question = _Question(names(positive), names(negative), chosen)
    if (pattern is None and (export or out)) or (columns and not export):
        raise InputError("--export and --out need --pattern, and --column needs --export")
    if not source.exists():
        raise InputError(f"{source} does not exist")
    if pattern is None:
        return _check(source, question)
    manifest = Path(out) if out else source / "manifest.csv"
    table = Path(export) if export else None
    draft = draft_manifest(source, manifest, pattern, table, columns or {})
    _write_new(manifest, draft.text)
    found = _check(manifest, question)
    return replace(found, problems=(*found.problems, *draft.problems), written=manifest)


class _Question(NamedTuple):
    positive: Sequence[str]
    negative: Sequence[str]
    visits: Visits


def _check(source: Path, question: _Question) -> Check:
    try:
        corpus = survey(source, ("participant", "label")) or _bare(source)
    except InputError as error:
        return Check(source, "unknown", (_about(source, error),))
    findings = examine(corpus)
    sides, obstacles = _sides(corpus, findings, question)
    problems = [*findings.problems, *_without_input(corpus), *obstacles]
    return Check(
        corpus.source,
        corpus.layout,
        tuple(sorted(problems, key=lambda problem: not problem.stops)),
        _count(corpus.recordings),
        {column: _counts(corpus.recordings, column) for column in COUNTED},
        sum(findings.seconds.values()) / 3600,
        sides,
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
    corpus: Corpus, findings: Findings, question: _Question
) -> tuple[Sides | None, list[Problem]]:
    """What an evaluation would compare, and what stands in its way."""
    labelled = [each for each in corpus.recordings if each.label and each.participant]
    if not labelled and any(problem.stops for problem in corpus.problems):
        return None, []
    unusable = {each.recording for each in findings.unusable}
    try:
        cohort = select_cohort(corpus, *question)
    except InputError as error:
        # A study with several labels can be evaluated, once the user has chosen among them.
        counts = _counts([each for each in labelled if each.name not in unusable], "label")
        is_open = sum(each.participants >= FEWEST_PER_SIDE for each in counts.values()) >= 2
        stops = bool(question.positive or question.negative) or not is_open
        return None, [_about(corpus.source, error, stops)]
    usable = {each.name: each for each in cohort.recordings if each.name not in unusable}
    problems = findings.shared_audio(usable)
    try:
        require_both_sides(usable.values(), cohort.sides, str(corpus.source))
    except InputError as error:
        problems.append(_about(corpus.source, error))
    return cohort.sides, problems


def _about(source: Path, error: InputError, stops: bool = True) -> Problem:
    return Problem(source.name, str(error).replace(f"{source} ", "it ", 1), stops)


def _without_input(corpus: Corpus) -> Iterator[Problem]:
    bare = [each for each in corpus.recordings if not (each.audio or each.transcript)]
    message = "neither audio nor a transcript, and can be evaluated only with --table"
    if bare and len(bare) == len(corpus.recordings):
        yield Problem(corpus.source.name, f"it names {message}", stops=False)
    else:
        yield from (Problem(r.origin, f"{r.name} has {message}", stops=False) for r in bare)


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
