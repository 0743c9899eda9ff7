"""Which labels are compared with which."""

from collections.abc import Sequence
from dataclasses import dataclass

from pictale.errors import InputError
from pictale.io.cells import fold_value
from pictale.records import Corpus

_CONTROL_NAMES = {"nc", "hc", "cn", "control", "controls"}


@dataclass(frozen=True)
class Classes:
    """Which labels count as positive, and which as negative."""

    positive: tuple[str, ...]
    negative: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.positive_name} against {self.negative_name}"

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
        for is_positive, labels in ((True, self.positive), (False, self.negative)):
            if label is not None and fold_value(label) in map(fold_value, labels):
                return is_positive
        return None

    def relabelled(self, positive: Sequence[str], negative: Sequence[str]) -> Classes:
        """A saved model's classes, under the labels that another study has for them."""
        classes = Classes(tuple(positive) or self.positive, tuple(negative) or self.negative)
        if True in map(self.of, classes.negative) or False in map(self.of, classes.positive):
            raise InputError(
                f"the model tells {self.positive_name} (--positive) from {self.negative_name} "
                "(--negative): a label cannot change classes"
            )
        return classes

    def as_in(self, corpus: Corpus) -> Classes:
        """The same classes, spelt as a corpus spells them."""
        labels = _labels(corpus)
        positive, negative = (
            tuple(dict.fromkeys(labels.get(fold_value(name), name) for name in names))
            for names in (self.positive, self.negative)
        )
        return Classes(positive, negative)


def is_control(label: str) -> bool:
    return label.casefold() in _CONTROL_NAMES


def choose_classes(corpus: Corpus, positive: Sequence[str], negative: Sequence[str]) -> Classes:
    """The labels that were asked for, or else the controls against the only other label."""
    labels = _labels(corpus)
    listed = ", ".join(sorted(labels.values())[:20])
    if len(labels) < 2:
        found = f"only one label, {listed}" if labels else "no labels"
        raise InputError(f"has {found}: add participants of both classes", corpus.source)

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
        controls = {label for label in rest if is_control(label)}
        negatives = rest if positives and len(rest) == 1 else controls
    if not positives and len(rest := set(labels.values()) - negatives) == 1:
        positives = rest
    if not (positives and negatives):
        raise InputError(
            f"has the labels {listed}: say which to compare, "
            "with --positive LABEL --negative LABEL",
            corpus.source,
        )
    return Classes(tuple(sorted(positives)), tuple(sorted(negatives)))


def _labels(corpus: Corpus) -> dict[str, str]:
    return {fold_value(label): label for label in {r.label for r in corpus.recordings} if label}
