import pickle
import re
import subprocess
import sys
import weakref
from dataclasses import replace
from itertools import pairwise

import mockups
import numpy as np
import pytest
import sounds
from scipy.io import wavfile

from pictale.audio import decode
from pictale.pipeline.hearing import hear
from pictale.pipeline.workbench import Executor
from pictale.pretrained import fetch
from pictale.progress import Progress
from pictale.recipe import DEFAULT
from pictale.records import Clip, Recording, Span
from pictale.transcription.conversion import converted
from pictale.transcription.script import simplified
from pictale.transcription.spans import within
from pictale.transcription.whisper import Engine


def using(model, **settings):
    return DEFAULT.changed({"transcription": {"model": model, **settings}})


TINY = using("openai/whisper-tiny")
BASE = using("openai/whisper-base")
NO_WHISPER = using("a model that is never fetched")


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    return Executor.open(tmp_path_factory.mktemp("heard"), jobs=1, device="cpu")


@pytest.fixture
def recording(shared_data):
    def make(file, start=0.0, end=None, name="a", **fields):
        return Recording(name, Clip(shared_data / f"{file}.flac", start, end), **fields)

    return make


def hear_one(recording, recipe, executor, need="words"):
    return hear([recording], recipe, executor, need).done[recording.name]


def test_words_lie_in_the_time_of_the_file_and_outside_its_pauses(recording, executor):
    heard = hear_one(recording("monologues/en0", 0.5, 18), TINY, executor)
    transcript = heard.transcript
    assert (transcript.language, heard.duration, heard.flags) == ("en", 17.5, ())
    assert "let me tell you" in transcript.text
    assert any(pause.start <= 5.55 and pause.end >= 9.55 for pause in transcript.pauses)
    assert all(1 <= a.start < a.end <= b.start < 17.5 for a, b in pairwise(transcript.words))
    assert not within([Span(w.start, w.end) for w in transcript.words], transcript.pauses)


def test_fillers_and_repetitions_are_kept_unless_the_recipe_says_not(recording, executor):
    spontaneous = recording("fillers/acoustic_corpus")
    text = hear_one(spontaneous, BASE, executor).transcript.text.lower()
    assert len(re.findall(r"\bu[mh]\b", text)) == 3
    assert text.count("words") >= 4
    tidy = hear_one(spontaneous, using("openai/whisper-base", verbatim=False), executor)
    assert len(re.findall(r"\bu[mh]\b", tidy.transcript.text.lower())) < 3


def test_mandarin_comes_in_one_script_and_its_digits_have_times(recording, executor):
    transcript = hear_one(recording("monologues/zh0", 10, 21), BASE, executor).transcript
    assert transcript.language == "zh"
    assert "爱我" in transcript.text == simplified(transcript.text)
    digits = [word for word in transcript.words if re.search(r"\d", word.text)]
    assert digits
    assert all(14 < word.start < word.end < 18 for word in digits)


def test_a_silent_half_minute_does_not_decide_the_language(shared_data, tmp_path, executor):
    speech = decode(shared_data / "monologues/zh0.flac", 0, 7)
    wavfile.write(tmp_path / "late.wav", 16_000, np.pad(speech, (16_000 * 35, 0)))
    heard = hear_one(Recording("late", Clip(tmp_path / "late.wav")), TINY, executor, "language")
    assert (heard.recording.language, heard.transcript) == ("zh", None)


def test_a_person_has_one_language(recording, executor):
    recordings = [
        recording("monologues/en0", 0, 3, "short", participant="p"),
        recording("monologues/zh0", 0, 7, "long", participant="p"),
        recording("monologues/zh0", 0, 7, "blank", participant="q"),
        Recording("given", participant="q", language="de"),
    ]
    heard = hear(recordings, TINY, executor, "language").done
    assert [each.recording.language for each in heard.values()] == ["zh", "zh", "de", "de"]


def test_the_interviewer_is_out_of_the_text_the_audio_and_the_pauses(recording, executor):
    heard = hear_one(recording("interviews/en3", 41, 78), TINY, executor)
    (omitted,) = heard.recording.audio.omit
    assert 63 < omitted.start < 63.7
    assert 66.4 < omitted.end < 67.3
    words, turns = heard.transcript.words, heard.transcript.turns
    assert [turn.speaker for turn in turns] == ["participant", "interviewer", "participant"]
    assert {word.speaker for word in words} == {"participant", "interviewer"}
    assert all((w.speaker == "interviewer") == (63 < w.start < 67) for w in words)
    assert heard.transcript.text.split() == [w.text for w in words if w.speaker == "participant"]
    assert not within(heard.transcript.pauses, [omitted])


def test_the_interviewer_can_be_left_in(recording, executor):
    interview = recording("interviews/en3", 41, 78, language="en")
    heard = hear_one(interview, using("none", remove_interviewer=False), executor, "language")
    assert heard.recording == interview


def test_supplied_speaker_times_win(recording, tmp_path, executor):
    (rttm := tmp_path / "a.rttm").write_text("SPEAKER a 1 45 3 <NA> <NA> INV <NA> <NA>")
    interview = recording("interviews/en3", 41, 78, language="en", speakers=rttm)
    heard = hear_one(interview, NO_WHISPER, executor, "language")
    assert heard.recording.audio.omit == (Span(45, 48),)


def test_a_voice_that_two_participants_share_is_flagged(recording, executor):
    rows = [("en2", 0, "p"), ("en2", 30, "q"), ("en0", 0, "r"), ("en0", 30, "r")]
    recordings = [
        recording(f"monologues/{file}", t, t + 30, f"{who}{t}", participant=who, language="en")
        for file, t, who in rows
    ]
    heard = hear(recordings, NO_WHISPER, executor, "language").done
    flagged = [name for name, h in heard.items() if "recurring_voice" in {f.kind for f in h.flags}]
    assert flagged == ["p0", "q30"]


def test_a_supplied_transcript_gets_one_script_and_the_audios_pauses(recording, tmp_path, executor):
    (text := tmp_path / "a.txt").write_text("倫敦位列眾城市之首", encoding="utf-8")
    both = recording("monologues/zh0", 0, 12, transcript=text, language="zh")
    transcript = hear_one(both, NO_WHISPER, executor).transcript
    assert transcript.text == "".join(w.text for w in transcript.words) == "伦敦位列众城市之首"
    assert any(pause.duration > 4 for pause in transcript.pauses)
    alone = hear_one(Recording("a", transcript=text), NO_WHISPER, executor)
    assert (alone.recording.language, alone.duration, alone.transcript.pauses) == ("zh", None, ())


def test_a_bad_file_fails_alone_and_silence_is_no_failure(tmp_path, executor):
    wavfile.write(tmp_path / "silent.wav", 16_000, np.zeros(32_000, np.int16))
    (tmp_path / "text.wav").write_text("no sound")
    files = [Recording(name, Clip(tmp_path / f"{name}.wav")) for name in ("gone", "text", "silent")]
    batch = hear([*files, Recording("row")], NO_WHISPER, executor, "words")
    assert [each.recording for each in batch.failed] == ["gone", "text"]
    assert (batch.done["silent"].transcript.text, batch.done["silent"].recording) == ("", files[2])
    assert batch.done["row"].transcript is None


def test_neither_company_nor_jobs_nor_a_given_language_changes_a_result(recording, tmp_path, executor):
    first = recording("monologues/en0", 0.5, 18)
    company = [recording("monologues/en1", 0, 8, "b"), replace(first, language="en")]
    fresh = Executor.open(tmp_path, jobs=2, device="cpu")
    assert hear(company, TINY, fresh, "words").done["a"] == hear_one(first, TINY, executor)


def test_a_second_run_decodes_nothing_and_loads_no_model(recording, executor):
    arguments = ([recording("monologues/en0", 0.5, 18)], TINY, executor)
    first = hear(*arguments, "words")
    program = """
import pickle, sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "ctranslate2", "onnxruntime"]))
from pictale import audio
from pictale.pipeline.hearing import hear
audio.load = audio.decode = None
pickle.dump(hear(*pickle.load(sys.stdin.buffer), "words"), sys.stdout.buffer)
"""
    command = [sys.executable, "-c", program]
    second = subprocess.run(command, input=pickle.dumps(arguments), stdout=subprocess.PIPE)
    assert pickle.loads(second.stdout) == first


def test_a_long_recording_gives_the_same_words_on_any_number_of_cores(
    recording, tmp_path, monkeypatch
):
    monkeypatch.setattr("pictale.transcription.recognition._BATCH", 1)
    long = recording("monologues/en0", 0, 70, language="en")
    one, two = (hear_one(long, TINY, Executor.open(tmp_path / f"{n}", jobs=n)) for n in (1, 2))
    assert one == two
    assert one.transcript.words[-1].end > 65


@pytest.mark.parametrize("keeps", [True, False])
def test_whisper_gives_its_memory_back_unless_it_is_kept(recording, tmp_path, keeps):
    model = fetch(TINY.transcription.model)
    loaded = weakref.ref(Engine(model, converted(model, Progress())).load())
    executor = replace(Executor.open(tmp_path, jobs=1, device="cpu"), keeps_whisper=keeps)
    hear_one(recording("monologues/en0", 0.5, 4), TINY, executor)
    assert (loaded() is not None) == keeps


def test_a_dropout_is_flagged_and_is_no_pause(tmp_path, executor):
    speech = decode(mockups.DEMO / "audio" / "en01-1.ogg")
    whole = sounds.write(tmp_path / "a.webm", speech, 48_000)
    (tmp_path / "a.txt").write_text("some words")

    def heard(path):
        recording = Recording("a", Clip(path), tmp_path / "a.txt", language="en")
        return hear_one(recording, using("none", remove_interviewer=False), executor)

    before = heard(whole)
    start = max(before.speech, key=lambda span: span.duration).start + 0.4
    after = heard(sounds.with_dropout(whole, start, 0.7))
    (flag,) = after.flags
    assert (flag.kind, flag.start) == ("dropout", pytest.approx(start, abs=0.03))
    assert after.recording.audio.omit == (Span(flag.start, flag.end),)
    assert after.duration == pytest.approx(before.duration, abs=0.01)
    assert len(after.transcript.pauses) == len(before.transcript.pauses)
