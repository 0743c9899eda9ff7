import csv
import io
from pathlib import PurePosixPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pictale.io.files import file_name
from pictale.io.results import to_csv

NAMES = st.text('ab./\\:% _-=+@"\n,王', min_size=1, max_size=8)


@given(NAMES, NAMES)
@example("../../x", "/etc/x")
@example("a" * 400, "a" * 401)
def test_a_name_stays_inside_its_folder_and_apart_from_others(name, other):
    path = PurePosixPath(file_name(name))
    assert not path.is_absolute()
    assert all(not part.startswith(".") and len(part.encode()) < 240 for part in path.parts)
    assert (path == PurePosixPath(file_name(other))) == (name == other)


@given(NAMES)
@example("=1+1")
def test_text_in_a_spreadsheet_is_never_a_formula(text):
    _, (cell, number, missing) = csv.reader(
        io.StringIO(to_csv("abc", [[text, -1.5, float("nan")]]))
    )
    assert cell[0] not in "=+-@"
    assert cell.removeprefix("'") == text
    assert (number, missing) == ("-1.5", "")


@pytest.mark.parametrize("name", ["CON", "nul.txt", "Com1", "aux .x", "LPT¹", "CONIN$"])
def test_a_name_that_windows_keeps_for_a_device_is_changed(name):
    assert file_name(name) == f"%_{name}"
    assert file_name(f"x{name}") == f"x{name}"
