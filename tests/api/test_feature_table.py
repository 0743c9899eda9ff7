"""A feature table that holds more than measures of speech."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import read_rows, table_study, write_rows

import pictale
from pictale.corpora.columns import are_serial_numbers

FACTS = {
    "Recall": lambda n: n * 7 % 11,
    "site": lambda n: "ABC"[n % 3],
    "age": lambda n: 60 + n % 9,
}


def with_column(folder, name, value):
    """`value` is of the row's number and the person's."""
    manifest, table = table_study(folder, **FACTS)
    write_rows(table, [row | {name: value(n, n // 2)} for n, row in enumerate(read_rows(table))])
    return manifest, table


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("x", lambda row, _: row + 1, "an identifier"),
        ("x", lambda _, n: 1000 * (n % 2) + n, "an identifier"),
        ("Subject_ID", lambda _, n: n**3, "an identifier"),
        ("recall", lambda row, _: row * 0.37 % 1, "the manifest's column 'Recall'"),
        ("MoCA total", lambda _, n: 20 + n % 7, "belongs in the manifest"),
        (
            "x",
            lambda _, n: round((n * 7 % 11 - 5) / 3.1, 3),
            "values of the manifest's column 'Recall'",
        ),
        ("x", lambda _, n: 1960 - n % 9, "column 'age'"),
        ("x", lambda _, n: (5, 1, 7)[n % 3], "column 'site'"),
        ("x", lambda _, n: n % 2, "column 'label'"),
        ("x", lambda row, n: -999 if row == 5 else n % 2, "column 'label'"),
        ("x", lambda row, n: int(n % 2 != (row == 5)), "column 'label'"),
        ("x", lambda row, n: {3: -999, 9: 6}.get(row, 60 + n % 9), "column 'age'"),
        ("dx_code", lambda _, n: n % 3, "belongs in the manifest"),
    ],
)
def test_what_is_no_measure_is_refused_by_evaluate_and_check(tmp_path, name, value, why):
    manifest, table = with_column(tmp_path, name, value)
    with pytest.raises(pictale.InputError, match=f"table.csv: the column '{name}' .*{why}"):
        pictale.evaluate(manifest, table=table)
    assert not pictale.check(manifest, table=table).can_evaluate


@pytest.mark.parametrize("name", ["word_count", "jitter_index", "coherence_score"])
def test_a_count_is_a_measure(tmp_path, name):
    counts = np.random.default_rng(0).poisson(90, 80)
    manifest, table = with_column(tmp_path, name, lambda row, _: counts[row])
    assert pictale.check(manifest, table=table).problems == ()


@given(st.integers(8, 500), st.integers(5, 100_000), st.integers(0, 1000))
def test_measured_whole_numbers_are_no_serial_numbers(count, mean, seed):
    values = np.random.default_rng(seed).normal(mean, mean / 3, count).round()
    assert not are_serial_numbers(values.tolist())


@pytest.mark.parametrize("rows", [{3, 8}, set(range(0, 80, 2)) | {1}])
def test_a_code_for_a_missing_value_gives_the_result_of_an_empty_cell(tmp_path, rows):
    def result(code):
        manifest, table = with_column(
            tmp_path, "f0", lambda n, _: code if n in rows else n * 0.37 % 1
        )
        return pictale.evaluate(manifest, tmp_path / "out", table=table, folds=2)

    empty, coded = result(""), result(-999)
    assert coded.predictions == empty.predictions
    (warning,) = coded.provenance.warnings
    assert (
        f"a code for a missing value, and counts as missing, in row {min(rows) + 2} (-999)"
        in str(warning)
    )
    assert "looks like a code for a missing value" in (coded.out / "report.html").read_text()


def test_a_saved_model_knows_a_code_or_a_wild_value_in_a_single_row(tmp_path):
    manifest, table = table_study(tmp_path)
    model = pictale.train(manifest, tmp_path / "model", table=table, folds=2).out
    one = write_rows(tmp_path / "one.csv", read_rows(manifest)[:1])

    def predicted(value):
        row = write_rows(tmp_path / "row.csv", [read_rows(table)[0] | {"f0": value}])
        return pictale.predict(model, one, table=row)

    assert predicted(9999).recordings == predicted("").recordings
    assert "lies far from all others" in str(predicted(1234).provenance.warnings[0])
