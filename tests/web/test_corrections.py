import json

import pytest

import pictale
from pictale.corpora.reading import read_corpus
from pictale.io.transcripts import read_transcript
from pictale.spans import Span
from pictale.transcription.diarization import Diarization
from pictale.transcription.speaker_times import from_turns


def opened(client):
    path = f"recordings/{client.recordings()[0]}/transcript"
    return path, client.ok("GET", path)


@pytest.mark.slow
def test_a_correction_outlives_a_new_transcription_and_is_what_is_used(serve, six_people, cheaply):
    client = serve(six_people, **cheaply)
    assert client.finished(client.ok("POST", "transcription"))["state"] == "done"
    automatic = (six_people / "transcripts" / "en01-1.json").read_bytes()
    path, proof = opened(client)
    own = next(turn for turn in proof["turns"] if turn["speaker"] == "participant")
    own["words"][0]["text"] = "Aardvarks"
    client.ok("PUT", path, proof)
    assert (six_people / "transcripts" / "en01-1.json").read_bytes() == automatic

    pictale.transcribe(
        six_people, six_people / "transcripts", asr=cheaply["asr"], transcripts="auto"
    )
    heard = pictale.transcribe(six_people, asr=cheaply["asr"]).transcripts
    assert heard["en01-1"].text.startswith("Aardvarks")
    assert heard["en01-1"].source == "corrected"


def test_a_stale_tab_cannot_overwrite_a_correction(serve, study):
    client = serve(study)
    path, proof = opened(client)
    proof["turns"][1]["words"][1]["text"] = "boy"
    client.ok("PUT", path, proof)
    proof["turns"][1]["words"][1]["text"] = "toy"
    assert "changed elsewhere" in client.refusal("PUT", path, proof)
    saved = json.loads((study / "transcripts" / "MCI-anna.corrected.json").read_bytes())
    assert saved["text"] == "The boy falls. Anything else?"
    assert saved["pauses"] == [{"start": 1.8, "end": 2.8}]


def test_a_correction_that_would_exclude_its_recording_is_refused(serve, study, rows):
    client, before = serve(study), rows(study)
    path, proof = opened(client)
    proof["turns"][1]["speaker"] = "interviewer"
    assert "no words by the participant" in client.refusal("PUT", path, proof)
    assert rows(study) == before
    assert len(list((study / "transcripts").iterdir())) == 2


def test_a_supplied_transcript_is_kept_and_still_named(serve, study, rows):
    text = "Interviewer: Go on.\nParticipant: A boy falls.\n"
    (study / "a.txt").write_text(text)
    (study / "manifest.csv").write_text("path,transcript\nMCI-anna.wav,a.txt\n")
    client = serve(study)
    path, proof = opened(client)
    for word in ("girl", "child"):
        proof["turns"][1]["words"][1]["text"] = word
        proof["version"] = client.ok("PUT", path, proof)
    assert (study / "a.txt").read_text() == text
    assert rows(study)[0]["earlier_transcript"] == "a.txt"
    assert client.ok("GET", path)["turns"] == proof["turns"]


def test_a_remark_that_is_typed_in_the_editor_is_no_word(serve, study):
    client = serve(study)
    path, proof = opened(client)
    typed = [{"text": text, "start": None, "end": None} for text in ("[clears", "throat]", "oh")]
    proof["turns"][1]["words"][1:1] = typed
    client.ok("PUT", path, proof)
    words = client.ok("GET", path)["turns"][1]["words"]
    assert [(x["text"], x["start"]) for x in words[:3]] == [
        ("The", 1.2),
        ("oh", None),
        ("buoy", 1.4),
    ]


def test_a_corrector_who_hears_no_examiner_is_believed(serve, study):
    client = serve(study)
    path, proof = opened(client)
    proof["turns"][0]["speaker"] = "participant"
    client.ok("PUT", path, proof)
    corrected = read_transcript(read_corpus(study).recordings[0])
    assert from_turns(corrected, Span(0, 5)) == Diarization()
