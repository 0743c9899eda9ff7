"""What users saved with a release must give the same results in every later one."""

from pathlib import Path

import pytest
from studies import read_rows

import pictale

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("model", sorted(SAVED.glob("format-*")), ids=lambda path: path.name)
def test_a_saved_model_gives_the_probabilities_that_it_gave(model):
    expected = read_rows(SAVED / f"{model.name.replace('format', 'predictions')}.csv")
    found = pictale.predict(model, SAVED / "visits.csv").recordings
    for column in ("probability", "mmse_estimate"):
        before = [float(row[column]) for row in expected]
        assert [getattr(each, column) for each in found] == pytest.approx(before, abs=1e-4)
