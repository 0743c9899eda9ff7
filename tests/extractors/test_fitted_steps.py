import numpy as np
import pytest

from pictale.extractors.markers import Markers
from pictale.extractors.protocol import FeatureRows
from pictale.extractors.words import Words


def rows(said, picture="1"):
    count = len(said)
    return FeatureRows(
        np.zeros((count, len(Markers.columns))), said, [picture] * count, ["en"] * count
    )


def test_no_word_that_fewer_than_five_people_used_is_kept():
    said = [["cookie"]] * 5 + [["maria"]] * 9 + [["stool"]] * 4
    people = [*range(5), *[0] * 9, *range(4)]
    assert list(Words().fit(rows(said), people)) == ["cookie"]
    assert Markers().fit(rows(said), people) == {"1": ["cookie"]}


def test_usual_content_is_what_a_quarter_of_the_people_mention():
    said = [["boy", "jar"] + ["sink"] * (n < 10) + ["apron"] * (n < 9) for n in range(40)]
    usual = Markers().fit(rows(said), range(40))

    def coverage(words, picture):
        return Markers().transform(rows([words], picture), usual)["markers.content_coverage"][0]

    assert coverage(["boy", "sink", "apron"], "1") == pytest.approx(2 / 3)
    assert np.isnan(coverage(["boy"], "another picture"))
