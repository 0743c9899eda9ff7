"""What a model makes of some recordings."""

from dataclasses import dataclass

from pictale.arrays import Floats


@dataclass(frozen=True)
class Predictions:
    """A row for each recording. Columns follow the recipe's experts, and NaN is an abstention."""

    log_odds: Floats
    threshold: Floats
    """The log-odds above which the verdict is positive."""
    evidence: Floats
    """What each expert added to the log-odds. One more column holds what Eq. 2's head added."""
    alone: Floats
    """Each expert's own log-odds, were the classes equally common."""
    estimate: Floats
    """Of the clinical score."""
    estimate_baseline: Floats


@dataclass(frozen=True, kw_only=True)
class Estimated:
    """A result that may hold an estimate of a clinical score."""

    score: str
    """The score's column in the manifest."""
    estimate: float | None = None

    @property
    def mmse_estimate(self) -> float | None:
        return self.estimate if self.score == "mmse" else None

    @property
    def estimate_cell(self) -> dict[str, float | None]:
        return {f"{self.score}_estimate": self.estimate}
