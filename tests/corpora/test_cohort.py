from pathlib import Path

import pytest

from pictale.corpora.classes import Classes
from pictale.corpora.cohort import select_cohort
from pictale.errors import InputError
from pictale.records import Corpus, Recording


def corpus(labels, *more):
    names = [(f"{label}{n}", label) for label in labels.split() for n in range(2)]
    recordings = [Recording(name, participant=name, label=label) for name, label in names]
    return Corpus(Path("study.csv"), "manifest", (*recordings, *more))


@pytest.mark.parametrize(
    ("labels", "positive", "negative", "expected"),
    [
        ("MCI NC", [], [], Classes(("MCI",), ("NC",))),
        ("Control Dementia", [], [], Classes(("Dementia",), ("Control",))),
        ("MCI AD HC", ["mci"], [], Classes(("MCI",), ("HC",))),
        ("MCI AD HC", ["MCI", "AD"], [], Classes(("AD", "MCI"), ("HC",))),
        ("1 0", ["1"], [], Classes(("1",), ("0",))),
    ],
)
def test_the_classes_follow_from_the_labels(labels, positive, negative, expected):
    assert (
        select_cohort(corpus(labels), {"positive": positive, "negative": negative}).classes
        == expected
    )


@pytest.mark.parametrize(
    ("labels", "positive", "negative", "message"),
    [
        ("1 0", [], [], "say which to compare"),
        ("MCI AD NC", [], [], "say which to compare"),
        ("MCI", [], [], "only one label"),
        ("MCI NC", ["AD"], [], "has only MCI, NC"),
        ("MCI NC", ["MCI"], ["mci"], "in both"),
    ],
)
def test_classes_are_never_guessed(labels, positive, negative, message):
    with pytest.raises(InputError, match=message):
        select_cohort(corpus(labels), {"positive": positive, "negative": negative})


def test_whoever_is_left_out_is_counted():
    later = Recording("later", participant="NC0", label="MCI", visit="2", visit_order=2)
    study = corpus("MCI NC AD", later, Recording("blank", participant="x"))
    reasons = {x.recording: x.reason for x in select_cohort(study, {"positive": "MCI"}).set_aside}
    assert reasons.keys() == {"AD0", "AD1", "later", "blank"}
    assert (reasons["later"], reasons["blank"]) == ("not the first visit", "no label")
    assert later in select_cohort(study, {"positive": "MCI", "visits": "all"}).recordings
