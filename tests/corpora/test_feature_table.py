import math

import pytest

from pictale.corpora.feature_table import table_to_train_on
from pictale.corpora.reading import read_corpus
from pictale.errors import InputError
from pictale.records import Corpus, Recording


def read(folder, text):
    (folder / "table.csv").write_text(text, encoding="utf-8")
    listed = Corpus(folder, "manifest", tuple(map(Recording, ("007", "a", "b"))))
    return table_to_train_on(folder / "table.csv", [listed])[0]


@pytest.mark.parametrize(
    "text",
    [
        "recording,Jitter,F0\n007,0.25,1234\nb,NA,-1.5e-3",
        "Voice measures\n\n Recording ;Jitter;F0\n007;0,25;1.234\n\nb;;−1,5E-03",
        'Jitter,recording,F0\n.25,007,"1,234"\nnan,b,-0.0015',
    ],
)
def test_the_way_it_was_saved_changes_nothing(tmp_path, text):
    table = read(tmp_path, text)
    assert table.columns == ("Jitter", "F0")
    assert table.rows["007"] == (0.25, 1234)
    assert table.rows["b"] == pytest.approx((math.nan, -0.0015), nan_ok=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recording,f0,Label,MMSE\na,1,1,28", "never model inputs: remove Label, MMSE"),
        ("name,f0\na,1", "no column named 'recording'"),
        (",recording,f0\n0,a,1", "column without a name"),
        ("recording\na", "no features"),
        ("recording,f0\na,high", "table.csv, row 2: f0 'high' is not a number"),
        ("recording,f0\na,1e999", "not a number"),
        ("recording,f0\na,1\na,2", "row 3: duplicate recording name 'a'"),
        ("recording,f0\n,1", "row 2: it names no recording"),
        ("recording;f0\na;1,234", "decimals or thousands"),
    ],
)
def test_what_cannot_be_a_feature_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_real_table_is_read(shared_data):
    folder = shared_data / "repeated-measures"
    table, _ = table_to_train_on(folder / "features.csv", [read_corpus(folder)])
    assert (len(table.rows), len(table.columns)) == (1040, 26)
