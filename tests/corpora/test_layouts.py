import functools
import shutil
from dataclasses import replace

import mockups
import pytest

from pictale.api.check import check
from pictale.corpora.inputs import read_inputs
from pictale.corpora.pictures import with_pictures
from pictale.corpora.reading import read_corpus
from pictale.errors import InputError
from pictale.io.transcripts import read_transcript
from pictale.spans import Span

EXPECTED = {
    "TAUKADIAL": ({"NC", "MCI"}, 8, 24),
    "Pitt": ({"Control", "ProbableAD"}, 6, 7),
    "Delaware": ({"Control", "MCI"}, 6, 18),
    "ADReSS": ({"Control", "AD"}, 6, 6),
    "ADReSSo": ({"CN", "AD"}, 6, 6),
    "ADReSS-M": ({"Control", "ProbableAD"}, 6, 6),
    "PROCESS": ({"HC", "MCI"}, 6, 18),
    "NCMMSC": ({"HC", "MCI"}, 6, 12),
}


@pytest.fixture(scope="module")
def mockup(tmp_path_factory):
    return functools.cache(lambda layout: mockups.LAYOUTS[layout](tmp_path_factory.mktemp("m")))


@pytest.fixture
def copy(mockup, tmp_path):
    return lambda layout: shutil.copytree(mockup(layout), tmp_path / "renamed")


def by_name(source):
    return {each.name: each for each in read_corpus(source).recordings}


@pytest.mark.parametrize("layout", mockups.LAYOUTS)
def test_each_layout_is_recognised_and_passes_the_check(copy, layout):
    labels, participants, recordings = EXPECTED[layout]
    found = check(copy(layout))
    assert (found.layout, found.problems) == (layout, ())
    assert found.counts["label"].keys() == labels
    assert (found.total.participants, found.total.recordings) == (participants, recordings)
    assert found.hours * 3600 == pytest.approx(recordings * mockups.SECONDS, rel=0.03)


def test_taukadials_root_means_train(mockup):
    root, person = mockup("TAUKADIAL"), mockups.people(2)[1]
    assert by_name(root) == by_name(root / "train")
    found = by_name(root)["taukdial-002-3"]
    assert (found.participant, found.picture, found.label) == ("002", "3", "MCI")
    assert (found.age, found.sex, found.mmse) == (person.age, person.sex, person.mmse)
    for source in (root, root / "train", root / "test"):
        picture = with_pictures(read_corpus(source), [replace(found, language="zh")])[0].image
        assert picture == root / "pictures" / "zh-3.png"


def test_taukadials_test_set_reads_with_or_without_its_tables(copy):
    root = copy("TAUKADIAL")
    beside = by_name(root / "test")
    assert (beside["taukdial-010-1"].label, len(beside)) == ("MCI", 12)
    assert all(each.age and each.mmse for each in beside.values())
    (root / "testgroundtruth.csv").rename(root / "test" / "testgroundtruth.csv")
    assert by_name(root / "test") == beside
    (root / "test" / "testgroundtruth.csv").unlink()
    (root / "meta_test.csv").unlink()
    bare = read_inputs([root / "test"]).recordings
    assert [(each.participant, each.label) for each in bare[:3]] == [("009", None)] * 3
    with pytest.raises(InputError, match="no recording has a label: add the table"):
        read_corpus(root / "test", ["label"])


def test_nothing_in_a_layout_is_dropped_in_silence(copy):
    root = copy("ADReSS-M")
    (root / "train" / "adrso001.mp3").rename(root / "train" / "first.mp3")
    problems = "\n".join(map(str, check(root).problems))
    assert "adrso001: training-groundtruth.csv, row 2 lists it, but it has no file" in problems
    assert "passed over: train/first.mp3" in problems


def test_a_diagnosis_in_pitt_belongs_to_the_visit(mockup):
    found = by_name(mockup("Pitt"))
    first, second = found["001-0"], found["001-1"]
    assert (first.label, second.label, second.participant) == ("Control", "ProbableAD", "001")
    assert first.visit_order < second.visit_order
    assert (first.age, first.mmse) == (mockups.people(1)[0].age, mockups.people(1)[0].mmse)
    assert first.audio.path == mockup("Pitt") / "media" / "Control" / "cookie" / "001-0.mp3"


def test_pitt_never_takes_the_audio_of_another_task(copy):
    root = copy("Pitt")
    (root / "media" / "Dementia" / "cookie").rename(root / "media" / "Dementia" / "fluency")
    (root / "Control" / "cookie" / "003-0.cha").write_text("")
    corpus = read_corpus(root)
    assert [each.name for each in corpus.recordings if each.audio] == ["001-0", "001-1", "005-0"]
    assert [each.recording for each in corpus.excluded] == ["003-0"]


def test_each_delaware_task_is_a_recording(mockup):
    cat = by_name(mockup("Delaware"))["02-1_Cat"]
    assert (cat.participant, cat.picture, cat.audio.start, cat.audio.end) == ("02", "Cat", 6, 12)
    transcript = read_transcript(cat)
    assert transcript.text == "uh the the thing is um there and and that."
    assert [(turn.start, turn.end) for turn in transcript.turns] == [(6, 7), (7, 12)]


def test_adress_reads_its_padded_table_and_its_transcripts(mockup):
    found = by_name(mockup("ADReSS") / "train")
    assert (found["S001"].mmse, found["S002"].mmse) == (None, mockups.people(2)[1].mmse)
    assert found["S001"].sex == mockups.people(1)[0].sex
    assert read_transcript(found["S001"]).text.startswith("a boy takes")


def test_adressos_speaker_times_leave_the_interviewer_out(mockup):
    found = by_name(mockup("ADReSSo"))["adrso002"]
    assert (found.interviewer, found.mmse) == ((Span(0, 1),), mockups.people(2)[1].mmse)


def test_adress_m_has_a_greek_part(mockup):
    found = by_name(mockup("ADReSS-M") / "sample-gr").values()
    assert [(each.language, each.label) for each in found] == [
        ("el", "Control"),
        ("el", "ProbableAD"),
    ]


def test_process_keeps_only_the_patients_words(mockup):
    found = by_name(mockup("PROCESS"))["Process-rec-002__CTD"]
    assert (found.participant, found.picture) == ("Process-rec-002", "CTD")
    assert read_transcript(found).text == "uh the the thing is um there and and that."
