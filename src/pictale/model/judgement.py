"""What a model makes of some recordings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pictale.model.targets import Floats

VERSION = 4
"""Raise it whenever the same features would train another model. It is in each fold's cache key."""


@dataclass(frozen=True)
class Judgement:
    """A row for each recording. Columns follow the recipe's experts, and NaN is an abstention."""

    log_odds: Floats
    threshold: Floats
    """The log-odds above which the verdict is positive."""
    evidence: Floats
    """What each expert added to the log-odds. One more column holds what Eq. 2's head added."""
    alone: Floats
    """Each expert's own log-odds, were the classes equally common."""
    mmse: Floats
    mmse_baseline: Floats

    @staticmethod
    def merge(parts: Sequence["Judgement"], join: Callable[[list[Floats]], Floats]) -> "Judgement":
        """One judgement, each of whose fields is the parts' joined by `join`."""
        return Judgement(*(join([vars(part)[name] for part in parts]) for name in vars(parts[0])))
