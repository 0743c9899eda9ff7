"""The files that the TAUKADIAL challenge asks for."""

from collections.abc import Sequence

from pictale.evaluation.prediction import RecordingResult
from pictale.evaluation.result import Tested
from pictale.spreadsheets import to_csv

_NAME = "taukadial_results_task{}_attempt1.txt"


def submission_files(results: Sequence[Tested | RecordingResult]) -> dict[str, str]:
    """The diagnosis of each recording and, if the model estimates it, its MMSE."""
    verdicts = [(f"{each.recording}.wav", each.predicted) for each in results]
    files = {_NAME.format(1): to_csv(("tkdname", "dx"), verdicts, ";")}
    scores = [
        (f"{x.recording}.wav", x.mmse_estimate and round(x.mmse_estimate, 2)) for x in results
    ]
    if any(score is not None for _, score in scores):
        files[_NAME.format(2)] = to_csv(("tkdname", "mmse"), scores, ";")
    return files
