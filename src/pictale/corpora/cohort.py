"""Who is studied: a corpus that is read, checked and narrowed before any model loads."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pictale.corpora.classes import Classes, choose_classes, is_control
from pictale.corpora.conversion import CLASSES, Conversion, by_outcome
from pictale.corpora.duplicates import shared_audio
from pictale.corpora.inspection import Inspection, inspect_files
from pictale.corpora.reading import read_corpus
from pictale.corpora.variables import unreadable, variable_named, with_score
from pictale.errors import InputError, listing, refuse, some
from pictale.io.cells import fold_value
from pictale.io.sheets import as_source
from pictale.options import Options, TableLike, Visits, names
from pictale.records import Corpus, Exclusion, Recording, grouped

FEWEST_PER_CLASS = 2


@dataclass(frozen=True, kw_only=True)
class Cohort(Corpus):
    """A corpus of just the recordings that a study is about."""

    classes: Classes
    listed: Corpus
    """With all the others."""
    set_aside: tuple[Exclusion, ...]
    """Left out by design: another label, no label, or a later visit."""
    score: str = "mmse"
    """The column that its recordings' `score` is from."""
    conversion: Conversion | None = None


def load_cohort(
    source: TableLike,
    options: Options,
    needs: Collection[str],
    classes: Classes | None = None,
    score: str = "mmse",
) -> Cohort:
    """The cohort to train on or, with a model's `classes`, to test on. Its problems are warnings.

    `needs` is what the extractors read. Files are not opened for a feature table alone.
    """
    required = ("participant",) if classes else ("participant", "label")
    corpus = as_asked(read_corpus(as_source(source), required), options, needs)
    if "score" in options and not classes:
        score = variable_named(corpus, str(options["score"]), "--score")
    corpus = with_score(corpus, score)
    if options.keys() & {"converts_to", "within"}:
        cohort = _conversion_cohort(corpus, options)
    else:
        cohort = (
            _test_cohort(corpus, classes, options) if classes else select_cohort(corpus, options)
        )
    cohort, found = _inspected(cohort, corpus)
    if not classes:
        require_both_classes(
            cohort,
            found.usable(cohort.recordings),
            [
                *(x for _, x in found.faults),
                *(f"left out: {x.reason}" for x in cohort.set_aside if cohort.conversion),
            ],
        )
    problems = (*cohort.problems, *unreadable(corpus.recordings, score))
    return replace(cohort, problems=problems, score=score)


def load_groups(
    source: TableLike, options: Options, needs: Collection[str], reference: str | None
) -> Cohort:
    """Everyone whose first visit has a label, with all their visits. The negative class is the
    reference: the controls, or else the first label.
    """
    corpus = as_asked(read_corpus(as_source(source), ("participant", "label")), options, needs)
    people = grouped(
        sorted(corpus.recordings, key=lambda x: (x.visit_order, not x.label)),
        lambda x: x.participant,
    )
    groups = {person: own[0].label for person, own in people.items() if person}
    labels = sorted(set(filter(None, groups.values())))
    found = [
        x
        for x in labels
        if (fold_value(x) == fold_value(reference) if reference else is_control(x))
    ]
    if not labels or (reference and not found):
        raise InputError(
            f"--reference is '{reference}', but first visits have only {some(labels)}"
            if labels
            else f"{corpus.title} has no labels"
        )
    chosen = (found or labels)[0]
    reasons = {
        x.name: "no label at the first visit" if x.participant else "no participant"
        for x in corpus.recordings
        if not groups.get(x.person)
    }
    listed = replace(
        corpus, recordings=tuple(replace(x, label=groups.get(x.person)) for x in corpus.recordings)
    )
    cohort = _narrowed(
        listed,
        Classes(tuple(x for x in labels if x != chosen), (chosen,)),
        [Exclusion(*x) for x in reasons.items()],
    )
    return _inspected(cohort, corpus)[0]


def as_asked(corpus: Corpus, options: Options, needs: Collection[str] = ()) -> Corpus:
    """Under the user's choice of language and transcripts, less the files that will not be read."""
    changes: dict[str, Any] = {"language": options["language"]} if "language" in options else {}
    if options.get("transcripts") == "auto":
        changes["transcript_file"] = None
    if set(needs) == {"table"}:
        changes |= dict.fromkeys(["audio", "transcript_file", "speakers", "image"])
    return replace(corpus, recordings=tuple(replace(each, **changes) for each in corpus.recordings))


def select_cohort(corpus: Corpus, options: Options) -> Cohort:
    """The recordings in either class. Raises `InputError` unless a model can be trained on them."""
    classes = choose_classes(corpus, names(options.get("positive")), names(options.get("negative")))
    cohort = _gather(corpus, classes, options.get("visits", "first"))
    if shortage := _shortage(cohort.recordings, classes):
        if not _shortage(_gather(corpus, classes, "all").recordings, classes):
            shortage += " Only first visits count: add --visits all to use the later ones too."
        raise InputError(shortage, corpus.source)
    return cohort


def require_both_classes(
    cohort: Cohort, usable: Iterable[Recording], reasons: Iterable[str] = ()
) -> None:
    """The `reasons` say why the cohort's other recordings cannot be used."""
    if shortage := _shortage(usable, cohort.classes):
        raise InputError(listing(shortage, list(dict.fromkeys(reasons)), most=5), cohort.source)


def _inspected(cohort: Cohort, corpus: Corpus) -> tuple[Cohort, Inspection]:
    """With the warnings of the corpus's files. Raises at any that would spoil a result."""
    found = inspect_files(corpus)
    refuse(corpus.source, [*found.warnings, *shared_audio(cohort.recordings, found.seconds)])
    problems = (*corpus.problems, *found.warnings)
    return replace(cohort, problems=problems, whole=corpus.recordings), found


def _test_cohort(corpus: Corpus, classes: Classes, options: Options) -> Cohort:
    """People without a label are kept, since they can still be predicted."""
    cohort = _gather(corpus, classes.as_in(corpus), options.get("visits", "first"), unlabelled=True)
    if not cohort.recordings:
        raise InputError(
            f"has no one labelled {classes.positive_name} or {classes.negative_name}: name its "
            "labels with --positive and --negative",
            corpus.source,
        )
    return cohort


def _conversion_cohort(corpus: Corpus, options: Options) -> Cohort:
    if "positive" in options or options.get("visits") == "all":
        raise InputError(
            "--converts-to makes its own classes of first visits, so it takes neither --positive "
            "nor --visits all"
        )
    labels, starts = names(options.get("converts_to")), names(options.get("negative"))
    conversion = Conversion.of(labels, options.get("within"), starts)
    relabelled, set_aside = by_outcome(corpus, conversion)
    return replace(_narrowed(relabelled, CLASSES, set_aside), conversion=conversion)


def _narrowed(corpus: Corpus, classes: Classes, set_aside: Sequence[Exclusion]) -> Cohort:
    left_out = {each.recording for each in set_aside}
    studied = replace(
        corpus, recordings=tuple(x for x in corpus.recordings if x.name not in left_out)
    )
    return Cohort(**vars(studied), classes=classes, listed=corpus, set_aside=tuple(set_aside))


def _gather(corpus: Corpus, classes: Classes, visits: Visits, unlabelled: bool = False) -> Cohort:
    people = grouped(corpus.recordings, lambda each: each.person)
    first = {person: min(each.visit_order for each in own) for person, own in people.items()}

    def reason(recording: Recording) -> str | None:
        if recording.participant is None:
            return "no participant"
        if recording.label is None and not unlabelled:
            return "no label"
        if recording.label and classes.of(recording.label) is None:
            return f"the label {recording.label} is in neither class"
        is_later = recording.visit_order > first[recording.person]
        return "not the first visit" if visits == "first" and is_later else None

    return _narrowed(
        corpus, classes, [Exclusion(x.name, why) for x in corpus.recordings if (why := reason(x))]
    )


def _shortage(recordings: Iterable[Recording], classes: Classes) -> str | None:
    people = {(classes.of(each.label), each.person) for each in recordings}
    counts = Counter(is_positive for is_positive, _ in people)
    if min(counts[True], counts[False]) >= FEWEST_PER_CLASS:
        return None
    return (
        f"has too few usable participants: {counts[True]} {classes.positive_name} and "
        f"{counts[False]} {classes.negative_name}. Each class needs at least {FEWEST_PER_CLASS}."
    )
