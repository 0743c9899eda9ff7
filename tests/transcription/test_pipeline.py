"""Transcription as a whole. All but two tests use the demo's synthetic voices."""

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

from pictale.audio import decode
from pictale.extractors.markers.catalogue import measure
from pictale.extractors.markers.pauses import timing_of
from pictale.io.transcripts import read_transcript, render_transcript
from pictale.recipe import DEFAULT
from pictale.records import Clip, Recording, Transcript
from pictale.runtime.executor import Executor
from pictale.runtime.pretrained import fetch
from pictale.runtime.progress import Progress
from pictale.spans import Span, within
from pictale.text.script import simplified
from pictale.transcription.conversion import converted
from pictale.transcription.pipeline import transcribe
from pictale.transcription.whisper import Engine

pytestmark = pytest.mark.slow


def using(model, **settings):
    return DEFAULT.changed({"transcription": {"model": model, **settings}})


TINY = using("openai/whisper-tiny")
BASE = using("openai/whisper-base")
NO_WHISPER = using("a model that is never fetched")


def executor_in(folder, jobs=1):
    return Executor.of({"cache": folder, "jobs": jobs, "device": "cpu"})


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    return executor_in(tmp_path_factory.mktemp("cache"))


def voice(name):
    return decode(mockups.DEMO / "audio" / f"{name}.ogg")


def demo(file, start=0.0, end=None, name="a", **fields):
    return Recording(name, Clip(mockups.DEMO / "audio" / f"{file}.ogg", start, end), **fields)


@pytest.fixture(scope="module")
def interview(tmp_path_factory):
    """A woman, with a man's first sentence in the middle, and where that lies."""
    parts = [voice("en01-1"), voice("en01-2"), voice("en02-1")[: 4 * 16_000], voice("en01-3")]
    path = sounds.write(tmp_path_factory.mktemp("interview") / "a.wav", np.concatenate(parts))
    start = (len(parts[0]) + len(parts[1])) / 16_000
    return Recording("a", Clip(path), language="en"), Span(start, start + 4)


def transcribed(recording, recipe, executor, depth="words"):
    return transcribe([recording], recipe, executor, depth).done[recording.name]


def test_words_lie_in_the_time_of_the_file_and_outside_its_pauses(executor):
    found = transcribed(demo("en02-1", 3.75, 13.25), TINY, executor)
    transcript = found.transcript
    assert (transcript.language, found.duration, found.flags) == ("en", 9.5, ())
    assert "reaching for an apple" in transcript.text
    assert "tractor" not in transcript.text
    assert any(pause.start <= 7 and pause.end >= 7.5 for pause in transcript.pauses)
    assert all(4 <= a.start < a.end <= b.start < 13.25 for a, b in pairwise(transcript.words))
    assert not within([Span(w.start, w.end) for w in transcript.words], transcript.pauses)


def test_real_fillers_and_repetitions_are_kept_unless_the_recipe_says_not(shared_data, executor):
    spontaneous = Recording("a", Clip(shared_data / "fillers/acoustic_corpus.flac"))
    text = transcribed(spontaneous, BASE, executor).transcript.text.lower()
    assert len(re.findall(r"\bu[mh]\b", text)) == 3
    assert text.count("words") >= 4
    tidy = transcribed(spontaneous, using("openai/whisper-base", verbatim=False), executor)
    assert len(re.findall(r"\bu[mh]\b", tidy.transcript.text.lower())) < 3


def test_real_mandarin_comes_in_one_script_and_its_digits_have_times(shared_data, executor):
    recording = Recording("a", Clip(shared_data / "monologues/zh0.flac", 10, 21))
    transcript = transcribed(recording, BASE, executor).transcript
    assert transcript.language == "zh"
    assert "爱我" in transcript.text == simplified(transcript.text)
    digits = [word for word in transcript.words if re.search(r"\d", word.text)]
    assert digits
    assert all(14 < word.start < word.end < 18 for word in digits)


def test_a_silent_half_minute_does_not_decide_the_language(tmp_path, executor):
    path = sounds.write(tmp_path / "late.wav", np.pad(voice("zh02-2"), (16_000 * 35, 0)))
    found = transcribed(Recording("late", Clip(path)), TINY, executor, "language")
    assert (found.language, found.transcript) == ("zh", None)


def test_a_person_has_one_language(executor):
    recordings = [
        demo("en02-1", 0, 3, "short", participant="p"),
        demo("zh02-2", 0, 8, "long", participant="p"),
        demo("zh02-2", 0, 8, "blank", participant="q"),
        Recording("given", participant="q", language="de"),
    ]
    found = transcribe(recordings, TINY, executor, "language").done
    assert [each.language for each in found.values()] == ["zh", "zh", "de", "de"]


def test_the_interviewer_is_out_of_the_text_the_audio_and_the_pauses(interview, executor):
    recording, turn = interview
    found = transcribed(recording, TINY, executor)
    (omitted,) = found.interviewer
    assert (omitted.start, omitted.end) == pytest.approx(
        (turn.start + 0.4, turn.end - 0.5), abs=0.3
    )
    words, turns = found.transcript.words, found.transcript.turns
    assert [each.speaker for each in turns] == ["participant", "interviewer", "participant"]
    assert "tractor" in [w.text for w in words if w.speaker == "interviewer"]
    assert all((w.speaker == "interviewer") == (turn.start < w.start < turn.end) for w in words)
    assert found.transcript.text.split() == [w.text for w in words if w.speaker == "participant"]
    assert not within(found.transcript.pauses, [omitted])


def test_the_interviewer_can_be_left_in(interview, executor):
    found = transcribed(interview[0], using("none", remove_interviewer=False), executor, "language")
    assert found.omitted == ()


def test_supplied_speaker_times_win(interview, tmp_path, executor):
    (rttm := tmp_path / "a.rttm").write_text("SPEAKER a 1 5 3 <NA> <NA> INV <NA> <NA>")
    found = transcribed(replace(interview[0], speakers=rttm), NO_WHISPER, executor, "language")
    assert found.interviewer == (Span(5, 8),)


def test_who_is_who_transcribes_no_one_again(interview, tmp_path, executor, monkeypatch):
    first = transcribed(interview[0], TINY, executor).transcript
    monkeypatch.setattr(Engine, "load", None)
    (rttm := tmp_path / "a.rttm").write_text("SPEAKER a 1 0 9 <NA> <NA> INV <NA> <NA>")
    second = transcribed(replace(interview[0], speakers=rttm), TINY, executor).transcript
    assert [word.text for word in second.words] == [word.text for word in first.words]
    assert second.text != first.text


def test_a_sentence_in_another_language_is_written_as_spoken_and_flagged(shared_data, executor):
    recording = Recording(
        "a", Clip(shared_data / "hard-speech/switch-en.flac", 0, 24), language="en"
    )
    found = transcribed(
        recording, using("openai/whisper-small", remove_interviewer=False), executor
    )
    assert [flag.kind for flag in found.flags] == ["other_language"] * 2
    assert re.search("truth.*一首.*improvised", found.transcript.text)


def test_soft_sentences_get_their_words(shared_data, executor):
    files = (shared_data / f"hard-speech/{kind}-en1.flac" for kind in ("soft", "level"))
    soft, level = (
        transcribed(Recording("a", Clip(x), language="en"), BASE, executor) for x in files
    )
    assert len(soft.transcript.words) == pytest.approx(len(level.transcript.words), rel=0.08)


def test_a_supplied_transcript_gets_one_script_and_the_audios_pauses(tmp_path, executor):
    (text := tmp_path / "a.txt").write_text("這是一個車站", encoding="utf-8")
    both = demo("zh02-2", transcript_file=text, language="zh")
    transcript = transcribed(both, TINY, executor).transcript
    assert transcript.text == "".join(w.text for w in transcript.words) == "这是一个车站"
    assert any(pause.duration > 1 for pause in transcript.pauses)
    alone = transcribed(Recording("a", transcript_file=text), NO_WHISPER, executor)
    assert (alone.language, alone.duration, alone.transcript.pauses) == ("zh", None, ())


def test_a_bad_file_fails_alone_and_silence_is_no_failure(tmp_path, executor):
    sounds.write(tmp_path / "silent.wav", np.zeros(32_000, np.float32))
    (tmp_path / "text.wav").write_text("no sound")
    files = [Recording(name, Clip(tmp_path / f"{name}.wav")) for name in ("gone", "text", "silent")]
    batch = transcribe([*files, Recording("row")], NO_WHISPER, executor)
    assert [each.recording for each in batch.failed] == ["gone", "text"]
    assert (batch.done["silent"].transcript.text, batch.done["silent"].language) == ("", None)
    assert batch.done["row"].transcript is None


def test_neither_company_nor_jobs_nor_a_given_language_changes_a_result(tmp_path, executor):
    company = [demo("en04-1", 0, 8, "b"), demo("en02-1", language="en")]
    together = transcribe(company, TINY, executor_in(tmp_path, 2)).done["a"]
    assert together == transcribed(demo("en02-1"), TINY, executor)


def test_a_second_run_decodes_nothing_and_loads_no_model(executor):
    arguments = ([demo("en02-1")], TINY, executor)
    with executor:
        first = transcribe(*arguments)
    program = """
import pickle, sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "ctranslate2", "onnxruntime"]))
import av
from pictale.transcription.pipeline import transcribe
av.open = None
pickle.dump(transcribe(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
"""
    command = [sys.executable, "-c", program]
    second = subprocess.run(command, input=pickle.dumps(arguments), stdout=subprocess.PIPE)
    assert pickle.loads(second.stdout) == first


def test_a_long_recording_gives_the_same_words_on_any_number_of_cores(tmp_path, monkeypatch):
    monkeypatch.setattr("pictale.transcription.decoding._BATCH", 1)
    samples = np.concatenate([voice(f"en02-{n}") for n in (1, 2, 3, 1, 2)])
    long = Recording("a", Clip(sounds.write(tmp_path / "a.wav", samples)), language="en")
    one, two = (transcribed(long, TINY, executor_in(tmp_path / f"{n}", n)) for n in (1, 2))
    assert one == two
    assert one.transcript.words[-1].end > one.duration - 2 > 55


@pytest.mark.parametrize("keeps", [True, False])
def test_whisper_gives_its_memory_back_unless_it_is_kept(tmp_path, keeps):
    model = fetch(TINY.transcription.model)
    loaded = weakref.ref(Engine(model, converted(model, Progress())).load())
    transcribed(demo("en02-1", 0, 4), TINY, replace(executor_in(tmp_path), keeps_whisper=keeps))
    assert (loaded() is not None) == keeps


def test_a_dropout_is_flagged_and_is_no_pause(tmp_path, executor):
    whole = sounds.write(tmp_path / "a.webm", voice("en01-1"), 48_000)
    (tmp_path / "a.txt").write_text("words")

    def found(path):
        recording = Recording("a", Clip(path), tmp_path / "a.txt", language="en")
        return transcribed(recording, using("none", remove_interviewer=False), executor)

    before = found(whole)
    start = max(before.sound.speech, key=lambda span: span.duration).start + 0.4
    after = found(sounds.with_dropout(whole, start, 0.7))
    (flag,) = after.flags
    assert (flag.kind, flag.start) == ("dropout", pytest.approx(start, abs=0.03))
    assert after.omitted == (Span(flag.start, flag.end),)
    assert after.duration == pytest.approx(before.duration, abs=0.01)
    assert len(after.transcript.pauses) == len(before.transcript.pauses)


def retyped(transcript, tmp_path, format, keep=lambda turn: True):
    """A file of its words, without their times."""
    bare = transcript.with_words(replace(x, start=None, end=None) for x in transcript.words)
    bare = Transcript("en", tuple(filter(keep, bare.turns)))
    ending, content = render_transcript(bare, Recording("a"), format)
    (path := tmp_path / f"a{ending}").write_text(content, encoding="utf-8")
    return path


def timing(recording):
    found = timing_of(recording.transcript, recording.sound.span)
    return found.seconds, found.paused(), recording.time_removed


@pytest.mark.parametrize("format", ["txt", "cha"])
@pytest.mark.parametrize("speakers", [["participant"], ["participant", "interviewer"]])
def test_the_same_speech_has_the_same_times_whoever_typed_it(
    interview, tmp_path, executor, format, speakers
):
    ours = transcribed(interview[0], BASE, executor)
    path = retyped(ours.transcript, tmp_path, format, lambda turn: turn.speaker in speakers)
    theirs = transcribed(replace(interview[0], transcript_file=path), BASE, executor)
    assert timing(theirs) == pytest.approx(timing(ours), rel=0.08)
    assert theirs.flags == ()
    own = (
        [x.start for x in each.transcript.words if x.speaker == "participant"]
        for each in (theirs, ours)
    )
    assert np.median(np.abs(np.subtract(*own))) < 0.15


@pytest.mark.parametrize("format", ["json", "cha", "textgrid", "eaf"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_export_needs_no_whisper_and_gives_the_same_markers(
    interview, tmp_path, executor, format, language
):
    recording = interview[0] if language == "en" else demo("zh02-2")
    ours = transcribed(recording, BASE, executor)
    ending, content = render_transcript(ours.transcript, ours, format)
    (path := tmp_path / f"a{ending}").write_text(content, encoding="utf-8")
    back = transcribed(replace(recording, transcript_file=path), NO_WHISPER, executor)
    first, last = (measure(each.transcript, each.sound.span) for each in (ours, back))
    assert last == pytest.approx(first, nan_ok=True, abs=1e-3)
    assert len(ours.transcript.utterances) > 2


def test_real_words_are_aligned_to_a_tenth_of_a_second(shared_data, tmp_path, executor):
    errors = []
    for path in (shared_data / "fillers").glob("*.TextGrid"):
        truth = read_transcript(Recording("a", transcript_file=path))
        recording = Recording(
            "a", Clip(path.with_suffix(".flac")), retyped(truth, tmp_path, "txt"), language="en"
        )
        found = transcribed(recording, BASE, executor).transcript
        errors += (a.start - b.start for a, b in zip(found.words, truth.words, strict=True))
    assert np.mean(np.abs(errors) <= 0.101) > 0.8


def test_a_retyped_passage_takes_its_own_time(tmp_path, executor):
    ours = transcribed(demo("en02-1"), BASE, executor)
    words, missed = list(ours.transcript.words), len(ours.transcript.utterances[-1])
    words[-missed:] = (replace(x, start=None, end=None) for x in words[-missed:])
    path = tmp_path / "a.json"
    path.write_text(render_transcript(ours.transcript.with_words(words), ours, "json")[1])
    found = transcribed(demo("en02-1", transcript_file=path), BASE, executor)
    starts = ([word.start for word in each.transcript.words] for each in (found, ours))
    assert next(starts) == pytest.approx(next(starts), abs=0.3)


# Times alone do not show that en04's words are not en02's: their pauses happen to coincide.
@pytest.mark.parametrize(
    ("format", "name"), [("txt", "en04-1"), ("json", "en01-1"), ("json", "en03-1")]
)
def test_another_recordings_transcript_is_flagged(tmp_path, format, name):
    executor = executor_in(tmp_path)
    other = transcribed(demo(name), BASE, executor)
    (path := tmp_path / f"a.{format}").write_text(
        render_transcript(other.transcript, other, format)[1]
    )
    found = transcribed(demo("en02-1", transcript_file=path, language="en"), BASE, executor)
    assert [flag.kind for flag in found.flags] == ["transcript_mismatch"]
    assert "does not seem to fit its audio" in str(executor.notes[-1])


def test_times_of_another_clock_are_found_anew_and_too_many_words_are_flagged(tmp_path, executor):
    ours = transcribed(demo("en02-1"), BASE, executor)
    (late := tmp_path / "a.srt").write_text(
        f"1\n01:00:00,000 --> 01:00:20,000\n{ours.transcript.text}"
    )
    found = transcribed(demo("en02-1", transcript_file=late, language="en"), BASE, executor)
    assert (found.flags, timing(found)) == ((), pytest.approx(timing(ours), rel=0.05))
    (whole := tmp_path / "a.txt").write_text(ours.transcript.text)
    cut = transcribed(demo("en02-1", 0, 4, transcript_file=whole, language="en"), BASE, executor)
    assert [flag.kind for flag in cut.flags] == ["transcript_mismatch"]


def test_a_mandarin_word_is_not_split_by_the_pause_before_it(executor):
    words = [word.text for word in transcribed(demo("zh11-3"), BASE, executor).transcript.words]
    assert words.count("那边") == 2
