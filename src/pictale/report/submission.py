"""The files that the TAUKADIAL challenge asks for."""

from collections.abc import Iterable

from pictale.io.results import to_csv

CHALLENGE = "TAUKADIAL"
_NAME = "taukadial_results_task{}_attempt1.txt"


def submission_files(answers: Iterable[tuple[str, str, float | None]]) -> dict[str, str]:
    """From each recording's name, its diagnosis and, if the model estimates it, its MMSE."""
    rows = [(f"{name}.wav", label, mmse) for name, label, mmse in answers]
    files = {_NAME.format(1): to_csv(("tkdname", "dx"), (row[:2] for row in rows), ";")}
    if scores := [(name, round(mmse, 2)) for name, _, mmse in rows if mmse is not None]:
        files[_NAME.format(2)] = to_csv(("tkdname", "mmse"), scores, ";")
    return files
