"""Decides who is studied: the two sides, the visits, and who is left out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from pictale.errors import InputError
from pictale.options import Visits
from pictale.records import Corpus, Exclusion, Recording
from pictale.spelling import fold_value

FEWEST_PER_SIDE = 2
_CONTROL_NAMES = {"nc", "hc", "cn", "control", "controls"}


@dataclass(frozen=True)
class Sides:
    """Which labels count as positive, and which as negative."""

    positive: tuple[str, ...]
    negative: tuple[str, ...]

    @property
    def positive_name(self) -> str:
        return "/".join(self.positive)

    @property
    def negative_name(self) -> str:
        return "/".join(self.negative)

    def name(self, is_positive: bool) -> str:
        return self.positive_name if is_positive else self.negative_name

    def of(self, label: str | None) -> bool | None:
        """True for a positive label, False for a negative one, and None for any other."""
        for side, labels in ((True, self.positive), (False, self.negative)):
            if label is not None and fold_value(label) in map(fold_value, labels):
                return side
        return None

    def as_in(self, corpus: Corpus) -> "Sides":
        """The same sides, spelt as a corpus spells them."""
        labels = _labels(corpus)
        positive, negative = (
            tuple(dict.fromkeys(labels.get(fold_value(name), name) for name in names))
            for names in (self.positive, self.negative)
        )
        return Sides(positive, negative)


@dataclass(frozen=True)
class Cohort:
    """The recordings that a study is about."""

    sides: Sides
    recordings: tuple[Recording, ...]
    set_aside: tuple[Exclusion, ...]
    """Left out by design: another label, no label, or a later visit."""


def select_cohort(
    corpus: Corpus,
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    visits: Visits = "first",
) -> Cohort:
    """The recordings on either side. Raises `InputError` unless a model can be trained on them."""
    sides = choose_sides(corpus, positive, negative)
    cohort = gather(corpus, sides, visits)
    if shortage := _shortage(cohort.recordings, sides):
        if not _shortage(gather(corpus, sides, "all").recordings, sides):
            shortage += " Only first visits count: add --visits all to use the later ones too."
        raise InputError(f"{corpus.source} {shortage}")
    return cohort


def gather(corpus: Corpus, sides: Sides, visits: Visits, unlabelled: bool = False) -> Cohort:
    """The recordings of `corpus` on the given sides and, if `unlabelled`, those with no label."""
    if visits not in get_args(Visits):
        raise InputError(f"--visits is '{visits}', but must be first or all")
    first: dict[str, float] = {}
    for each in corpus.recordings:
        first[each.person] = min(each.visit_order, first.get(each.person, each.visit_order))

    def reason(recording: Recording) -> str | None:
        if recording.participant is None:
            return "no participant"
        if recording.label is None and not unlabelled:
            return "no label"
        if recording.label and sides.of(recording.label) is None:
            return f"the label {recording.label} is on neither side"
        is_later = recording.visit_order > first[recording.person]
        return "not the first visit" if visits == "first" and is_later else None

    judged = [(each, reason(each)) for each in corpus.recordings]
    return Cohort(
        sides,
        tuple(each for each, why in judged if why is None),
        tuple(Exclusion(each.name, why) for each, why in judged if why),
    )


def require_both_sides(recordings: Iterable[Recording], sides: Sides, source: str) -> None:
    if shortage := _shortage(recordings, sides):
        raise InputError(f"{source} {shortage}")


def _shortage(recordings: Iterable[Recording], sides: Sides) -> str | None:
    people = {(sides.of(each.label), each.person) for each in recordings}
    counts = Counter(side for side, _ in people)
    if min(counts[True], counts[False]) >= FEWEST_PER_SIDE:
        return None
    return (
        f"has too few usable participants: {counts[True]} {sides.positive_name} and "
        f"{counts[False]} {sides.negative_name}. Each side needs at least {FEWEST_PER_SIDE}."
    )


def _labels(corpus: Corpus) -> dict[str, str]:
    return {fold_value(label): label for label in {r.label for r in corpus.recordings} if label}


def choose_sides(corpus: Corpus, positive: Sequence[str], negative: Sequence[str]) -> Sides:
    """The labels that were asked for, or else the controls against the only other label."""
    labels = _labels(corpus)
    listed = ", ".join(sorted(labels.values())[:20])
    if len(labels) < 2:
        found = f"only one label, {listed}" if labels else "no labels"
        raise InputError(f"{corpus.source} has {found}: add participants of both classes")

    def spelt(names: Sequence[str], option: str) -> set[str]:
        for name in names:
            if fold_value(name) not in labels:
                raise InputError(f"{option} is '{name}', but {corpus.source} has only {listed}")
        return {labels[fold_value(name)] for name in names}

    positives, negatives = spelt(positive, "--positive"), spelt(negative, "--negative")
    if both := positives & negatives:
        raise InputError(f"{', '.join(sorted(both))} is in both --positive and --negative")
    if not negatives:
        rest = set(labels.values()) - positives
        controls = {label for label in rest if label.casefold() in _CONTROL_NAMES}
        negatives = rest if positives and len(rest) == 1 else controls
    if not positives and len(rest := set(labels.values()) - negatives) == 1:
        positives = rest
    if not (positives and negatives):
        raise InputError(
            f"{corpus.source} has the labels {listed}: say which to compare, "
            "with --positive LABEL --negative LABEL"
        )
    return Sides(tuple(sorted(positives)), tuple(sorted(negatives)))
