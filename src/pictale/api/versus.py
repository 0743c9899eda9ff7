"""`versus`: whether one result is better than another on the same people."""

from pathlib import Path

from pictale.evaluation.paired import Result, Versus, paired
from pictale.evaluation.scoring import Evaluation
from pictale.options import PathLike


def versus(first: Evaluation | PathLike, second: Evaluation | PathLike) -> Versus:
    """The paired differences between two evaluations, or the folders that they wrote."""
    return paired(_result(first, "the first"), _result(second, "the second"))


def _result(given: Evaluation | PathLike, title: str) -> Result:
    if isinstance(given, Evaluation):
        return Result(title, given.classes, list(given.table_rows()))
    return Result.read(Path(given))
