import datetime
import shutil
import subprocess
import sys

import numpy as np
import pytest
import sounds

from pictale import audio
from pictale.corpora.reading import read_corpus
from pictale.model.provenance import DEMO_STUDY
from pictale.web import uploads

WHO = {"participant": "007", "visit": "1", "language": "en", "consent": "yes"}
SLOT = WHO | {"picture": "demo-1"}
TONE = sounds.tone(1).astype("<f4")


def stream(client, token, offset=0, slot=SLOT):
    query = {"token": token, "rate": sounds.RATE, "offset": offset, **slot}
    return client.ok("PUT", "visit/stream", TONE.tobytes(), **query)


def files(folder):
    return {path for path in folder.rglob("*") if path.name != ".pictale.lock"}


def test_a_killed_server_leaves_every_sample_that_it_was_sent(serve, tmp_path):
    command = [sys.executable, "-m", "pictale", "serve", tmp_path / "new"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            client = type(serve(tmp_path / "other"))(server.stdout.readline().strip())
            for offset in (0, TONE.nbytes, TONE.nbytes):  # The second piece comes twice.
                stream(client, "a", offset)
        finally:
            server.kill()
    (recording,) = read_corpus(tmp_path / "new").recordings
    assert (recording.participant, recording.details["consent"]) == ("007", "yes")
    assert recording.image.read_bytes() == (DEMO_STUDY / "pictures" / "en-1.png").read_bytes()
    np.testing.assert_array_equal(audio.decode(recording.audio.path), np.tile(TONE, 2))


def test_a_retake_keeps_the_earlier_take_and_its_correction(serve, tmp_path, rows):
    client = serve(tmp_path)
    first = stream(client, "a")
    (key,) = client.recordings()
    client.finished(client.ok("POST", f"recordings/{key}/transcript"))
    proof = client.ok("GET", f"recordings/{key}/transcript")
    words = [{"text": "um", "start": 0, "end": 1}]
    proof["turns"] = [{"speaker": "participant", "start": 0, "end": 1, "words": words}]
    client.ok("PUT", f"recordings/{key}/transcript", proof)
    (corrected,) = rows(tmp_path)

    second = stream(client, "b")
    assert rows(tmp_path) == [corrected], "an unfinished retake displaces nothing"
    assert second in client.ok("GET", "visit", **WHO)["steps"][0]["unfinished"]
    client.ok("PUT", "visit/take", name=second, **SLOT)
    assert [(x["path"], x["transcript"]) for x in rows(tmp_path)] == [(f"audio/007/{second}", "")]
    assert client.ok("GET", "visit", **WHO)["steps"][0]["takes"] == [first, second]
    client.ok("PUT", "visit/take", name=first, **SLOT)
    assert rows(tmp_path) == [corrected]


def test_a_retake_is_saved_while_the_manifest_cannot_be_read(serve, tmp_path):
    client, manifest = serve(tmp_path), tmp_path / "manifest.csv"
    first, content = stream(client, "a"), manifest.read_bytes()
    manifest.write_bytes(b"")
    second = stream(client, "b")
    manifest.write_bytes(content)
    assert client.ok("GET", "visit", **WHO)["steps"][0]["takes"] == [first, second]


def test_a_piece_after_a_gap_is_kept_as_a_take_of_its_own(serve, tmp_path):
    client = serve(tmp_path)
    names = [stream(client, "a", n * TONE.nbytes) for n in (0, 2, 3)]
    assert [audio.probe(tmp_path / "audio/007" / x).seconds for x in names] == [1, 2, 2]


def test_a_take_goes_on_with_a_microphone_of_another_rate(serve, tmp_path):
    client = serve(tmp_path)
    query = {"token": "b", "rate": 2 * sounds.RATE, "offset": 0, "after": stream(client, "a")}
    client.ok("PUT", "visit/stream", TONE.tobytes(), **query, **SLOT)
    samples = audio.decode(read_corpus(tmp_path).recordings[0].audio.path)
    assert len(samples) == 1.5 * len(TONE)
    np.testing.assert_allclose(samples[100 : len(TONE) - 100], TONE[100:-100], atol=0.01)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("notes.pdf", b"%PDF", "notes.pdf is not audio"),
        ("notes.wav", b"some notes" * 9, "notes.wav is not audio"),
        ("empty.m4a", b"", "empty.m4a is empty"),
        ("long.wav", bytes(2000), "long.wav is larger than the limit"),
    ],
    ids=["ending", "content", "empty", "large"],
)
def test_a_bad_upload_leaves_nothing_behind(serve, study, monkeypatch, name, content, reason):
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 1000)
    client, before = serve(study), files(study)
    assert reason in client.refusal("POST", "visit/upload", content, name=name, **SLOT)
    assert files(study) == before


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"consent": "no"}, "consent"),
        ({"participant": " "}, "cannot hold the participant"),
        ({"participant": "NA"}, "would read as an empty cell"),
        ({"participant": "p" * 41}, "at most 40"),
        ({"visit": "soon"}, "neither a number nor a date"),
        ({"participant": "anna", "visit": "2"}, "needs a number or a date of its own"),
    ],
)
def test_a_visit_that_could_not_be_saved_is_refused_before_it_begins(serve, study, change, reason):
    assert reason in serve(study).refusal("GET", "visit", **WHO | change)


def test_one_languages_picture_does_not_stand_in_for_anothers(serve, tmp_path):
    client = serve(tmp_path)
    stream(client, "a")
    assert "begun in English" in client.refusal("GET", "visit", **WHO | {"language": "zh"})


def test_an_odd_participant_stays_inside_the_study(serve, tmp_path):
    stream(serve(tmp_path / "study"), "a", slot=SLOT | {"participant": "../../王:1"})
    (recording,) = read_corpus(tmp_path / "study").recordings
    assert recording.participant == "../../王:1"
    assert recording.audio.path.resolve().parent.parent == tmp_path / "study" / "audio"


def test_the_studys_own_pictures_are_used_and_its_rows_are_kept(serve, study, rows):
    (study / "pictures").mkdir()
    for name in ("en-cat.png", "zh-market.png", "picnic.png"):
        shutil.copy(DEMO_STUDY / "pictures" / "en-1.png", study / "pictures" / name)
    client, anna = serve(study), WHO | {"participant": "Anna", "visit": ""}
    assert [step["picture"] for step in client.ok("GET", "visit", **anna)["steps"]] == [
        "cat",
        "picnic",
    ]
    stream(client, "a", slot=anna | {"picture": "cat"})
    assert (rows(study)[-1]["label"], rows(study)[-1]["image"]) == ("MCI", "pictures/en-cat.png")

    shutil.copy(study / "pictures" / "picnic.png", study / "pictures" / "cookie.png")
    assert "already holds picture cookie" in client.refusal("GET", "visit", **anna)


def test_takes_recorded_under_a_wrong_code_are_not_offered_to_its_owner(serve, tmp_path):
    client = serve(tmp_path)
    stream(client, "a")
    spare = stream(client, "a spare take, never chosen")
    (key,) = client.recordings()
    client.ok("PATCH", f"recordings/{key}/details", {"participant": {"was": "007", "now": "008"}})
    assert client.ok("GET", "visit", **WHO)["steps"][0]["takes"] == []
    own = stream(client, "b")
    again = stream(client, "c")
    assert client.ok("GET", "visit", **WHO)["steps"][0]["takes"] == [own, again]
    for method in ("GET", "PUT"):
        assert "no take called" in client.refusal(method, "visit/take", name=spare, **SLOT)


def test_a_visit_whose_id_was_mended_can_be_finished_and_retaken(serve, tmp_path, rows):
    client, mended = serve(tmp_path), WHO | {"participant": "008", "visit": "01"}
    first = stream(client, "a")
    (key,) = client.recordings()
    client.ok("PATCH", f"recordings/{key}/details", {"participant": {"was": "007", "now": "008"}})
    assert client.ok("GET", "visit", **mended)["steps"][0]["broken_off"] == first
    second = stream(client, "b", slot=SLOT | mended)
    client.ok("PUT", "visit/take", name=second, **SLOT | mended)
    assert client.ok("GET", "visit", **mended)["steps"][0]["takes"] == [first, second]
    assert client.ok("GET", "visit", **WHO)["steps"][0]["takes"] == []
    assert [(x["participant"], x["visit"]) for x in rows(tmp_path)] == [("008", "1")]


@pytest.mark.parametrize(
    ("own", "others", "following"),
    [
        (["V09"], [], "V10"),
        (["baseline"], ["baseline", "month 6", "month 12"], "month 6"),
        (["month 6"], [], ""),
        (["3 May 2024"], [], datetime.date.today().isoformat()),
        ([], ["2", "1"], "1"),
    ],
)
def test_the_next_visit_is_named_as_the_study_names_them(serve, tmp_path, own, others, following):
    lines = [f"{who}{x},{who},{x}" for who, visits in (("a", own), ("b", others)) for x in visits]
    (tmp_path / "manifest.csv").write_text("\n".join(["recording,participant,visit", *lines]))
    assert serve(tmp_path).ok("GET", "history", participant="A")["next"] == following


def test_pictures_come_in_the_order_of_their_numbers_and_for_their_language(serve, tmp_path):
    (tmp_path / "pictures").mkdir()
    for name in ("en-10.png", "EN-2.png", "ZH-street.png", "cat.heic", "en-10.units.csv"):
        shutil.copy(DEMO_STUDY / "pictures" / "en-1.png", tmp_path / "pictures" / name)
    shown = serve(tmp_path).ok("GET", "pictures", language="en")
    assert shown == {"pictures": ["2", "10"], "are_demos": False, "ignored": ["cat.heic"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("least_second = 3", "protocol.toml, least_second"),
        ("most_seconds = 30 s", "line 1"),
        ("[languages.Klingon]", "'Klingon' is not a language"),
        ("[languages.en]\n[languages.fr]", "[languages.fr] needs a line such as instruction"),
        ("[languages.en]\ninstrucion = 'Go'", "has no key 'instrucion'"),
        ("[languages.en]\npictures = ['a.png']", "lists a.png, which is not in"),
        ("[languages.en.instructions]\ncat = 'Go'", "has an instruction for 'cat'"),
    ],
)
def test_a_mistake_in_the_protocol_is_named(serve, tmp_path, text, cause):
    (tmp_path / "protocol.toml").write_text(text)
    assert cause in serve(tmp_path).refusal("GET", "visit", **WHO)
