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
    mmse: Floats
    mmse_baseline: Floats
