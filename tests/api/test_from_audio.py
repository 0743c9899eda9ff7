"""The whole way from audio, on a TAUKADIAL-shaped folder made from the synthetic demo."""

import shutil
import signal
import subprocess
import sys
import time

import mockups
import numpy as np
import pytest
import sounds
from studies import SMALL, SMALL_TEXT_ENCODER, command, read_rows, run, write_rows

import pictale
from pictale import audio
from pictale.recipe import PAPER
from pictale.report.summary import summary
from pictale.runtime import cache

pytestmark = pytest.mark.slow


class Notes(pictale.Progress):
    def __init__(self):
        self.heard = []

    def note(self, message):
        self.heard.append(message)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = mockups.taukadial(tmp_path_factory.mktemp("corpus"), test_count=2, seconds=4)
    shutil.copytree(mockups.DEMO / "pictures", root / "pictures", dirs_exist_ok=True)
    return root


@pytest.fixture(scope="module")
def evaluation(corpus, tmp_path_factory):
    return pictale.evaluate(corpus, tmp_path_factory.mktemp("out"), recipe=SMALL)


@pytest.fixture(scope="module")
def model(corpus, tmp_path_factory):
    return pictale.train(corpus, tmp_path_factory.mktemp("model"), recipe=SMALL).out


def clips(folder, count=8, change=lambda samples, _: samples):
    """A manifest of short recordings, one a person."""
    rows = []
    for number, path in enumerate(sorted(mockups.DEMO.glob("audio/*"))[:count]):
        samples = change(audio.decode(path, 0, 3), number % 2)
        sounds.write(folder / f"r{number}.wav", samples)
        rows.append(
            {
                "path": f"r{number}.wav",
                "participant": number,
                "label": ("NC", "MCI")[number % 2],
                "language": "en",
            }
        )
    return write_rows(folder / "manifest.csv", rows)


def heed_ctrl_c():
    """A job in the background is born ignoring it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def cache_state(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_every_expert_hears_the_corpus_and_its_languages_are_detected(evaluation):
    metrics = evaluation.metrics
    # A training fold has four people here, and a word needs five.
    assert {name for name, each in metrics.experts.items() if each.abstained} == {"table", "words"}
    assert {name: x.counts.participants for name, x in metrics.subgroups["language"].items()} == {
        "en": 4,
        "zh": 4,
    }
    assert evaluation.provenance.contrasts_pictures


def test_a_saved_model_predicts_in_a_new_process_as_it_did_when_trained(corpus, model, tmp_path):
    tested = pictale.evaluate(corpus, tmp_path / "tested", test=corpus / "test", recipe=SMALL)
    moved = shutil.copytree(model, tmp_path / "moved")
    done = run(
        "predict", moved, corpus / "test", "--out", tmp_path / "out", "--cache", tmp_path / "empty"
    )
    assert done.returncode == 0, done.stderr
    probabilities = [
        float(row["probability"]) for row in read_rows(tmp_path / "out/predictions.csv")
    ]
    assert probabilities == pytest.approx(
        [each.probability for each in tested.predictions], abs=1e-6
    )
    assert "whisper-tiny@" in (model / "recipe.toml").read_text()
    for task, header in ((1, "tkdname;dx"), (2, "tkdname;mmse")):
        lines = (tested.out / f"taukadial_results_task{task}_attempt1.txt").read_text().splitlines()
        assert (lines[0], len(lines)) == (header, 7)
        assert lines[1].startswith("taukdial-009-1.wav;")


def test_a_model_scored_on_its_own_training_audio_says_so_first(corpus, model):
    assert pictale.evaluate(corpus, model=model).overlap.recordings == 24


def test_clipped_or_nearly_silent_audio_gets_no_verdict(corpus, model, tmp_path):
    samples = audio.decode(corpus / "test/taukdial-009-1.wav")
    sounds.write(tmp_path / "loud.wav", (samples * 40).clip(-1, 1))
    sounds.write(tmp_path / "quiet.wav", np.random.default_rng(0).normal(0, 1e-3, 48_000))
    loud, quiet = pictale.predict(model, tmp_path, language="en").participants
    assert loud.predicted is quiet.predicted is None
    assert "clipped" in loud.out_of_distribution[0]
    assert "almost no speech" in quiet.out_of_distribution[0]


def test_the_challenges_files_have_an_answer_where_the_verdict_is_withheld(corpus, model, tmp_path):
    copy = shutil.copytree(corpus, tmp_path / "copy")
    path = copy / "test/taukdial-009-1.wav"
    sounds.write(path, (audio.decode(path) * 40).clip(-1, 1))
    notes = Notes()
    result = pictale.predict(model, copy / "test", tmp_path / "out", progress=notes)
    assert result.recordings[0].predicted is None
    task_1, task_2 = (x.read_text().splitlines() for x in sorted(result.out.glob("taukadial_*")))
    assert task_1[1] in ("taukdial-009-1.wav;MCI", "taukdial-009-1.wav;NC")
    assert 0 < float(task_2[1].partition(";")[2]) <= 30
    assert any("best guess for taukdial-009-1" in note for note in notes.heard)


def test_acoustic_measures_need_no_whisper(tmp_path):
    file, cache = mockups.DEMO / "audio" / "en01-1.ogg", tmp_path / "cache"
    result = pictale.features(file, asr="a model that is never fetched", cache=cache)
    assert len(result.table.rows["en01-1"]) == 727
    assert {step.name for step in cache.iterdir()} == {"sound", "voices", "features", "owners"}


def test_the_same_words_with_audio_that_was_encoded_again_are_not_new(tmp_path):
    def study(name, ending):
        rows = read_rows(clips(tmp_path / "clips"))
        for number, row in enumerate(rows):
            path = tmp_path / name / f"{name}{number}{ending}"
            sounds.write(path, audio.decode(tmp_path / "clips" / row["path"]))
            words = f"The boy takes {number} cookies, " + "and the water runs over. " * 4
            path.with_suffix(".txt").write_text(words if name == "old" else words.upper())
            row |= {"path": path, "transcript": path.with_suffix(".txt"), "participant": path.stem}
        return write_rows(tmp_path / name / "manifest.csv", rows)

    model = pictale.train(study("old", ".wav"), tmp_path / "model", experts="markers", folds=2).out
    assert pictale.evaluate(study("new", ".mp3"), model=model).overlap.recordings == 8


def test_corpora_that_share_people_are_no_fair_test_of_each_other(tmp_path):
    pitt, adresso = mockups.pitt(tmp_path), mockups.adresso(tmp_path, 12)
    for number in range(1, 7):  # What is left has no sound in common with the mock-up of Pitt.
        next(adresso.rglob(f"adrso{number:03}.mp3")).unlink()
    model = pictale.train(pitt, tmp_path / "model", experts="acoustic", folds=2).out
    result = pictale.evaluate(adresso, model=model, positive="AD", negative="CN")
    assert result.overlap.recordings == 0
    assert "no fair test, since Pitt and ADReSSo are thought to share people" in summary(result)[0]


def test_with_the_models_downloaded_nothing_connects_to_anything(corpus, evaluation, tmp_path):
    (tmp_path / "recipe.toml").write_text(SMALL.to_toml())
    arguments = [
        "evaluate",
        mockups.taukadial(tmp_path, count=4, test_count=0, seconds=2),
        "--out",
        tmp_path / "out",
    ]
    arguments += ["--recipe", tmp_path / "recipe.toml", "--cache", tmp_path / "empty"]
    script = (
        "import os, sys; from pictale.cli import main\n"
        "banned = {'socket.connect', 'socket.getaddrinfo', 'socket.sendto'}\n"
        "sys.addaudithook(lambda event, _: event in banned and os._exit(99)); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_ablate_sets_the_published_figures_beside_ours(corpus, tmp_path):
    result = pictale.ablate(corpus, tmp_path, recipe=SMALL, only="3")
    assert not any(row.not_run for row in result.rows)
    assert result.gaps == (), "no subgroup has five people"
    assert "<td>75.2</td>" in (tmp_path / "ablation.html").read_text()


def test_the_papers_recipe_trains_saves_resumes_and_predicts(tmp_path):
    corpus = mockups.taukadial(tmp_path, count=4, test_count=1, seconds=2)
    small = {"text": {"encoder": SMALL_TEXT_ENCODER, "layer": 1}, "speech": {"layer": 1}}
    options = {
        "recipe": PAPER.changed(small),
        "asr": "openai/whisper-tiny",
        "epochs": 1,
        "folds": 2,
    }
    first, again = Notes(), Notes()
    tested = pictale.evaluate(corpus, test=corpus / "test", **options)
    pictale.evaluate(corpus, progress=first, **options)
    model = pictale.train(corpus, tmp_path / "model", progress=again, **options).out
    assert any("should take about" in note for note in first.heard)
    assert not any("should take about" in note for note in again.heard), "the folds were kept"
    predicted = pictale.predict(model, corpus / "test").recordings
    assert [x.probability for x in predicted] == pytest.approx(
        [x.probability for x in tested.predictions], abs=1e-5
    )


def test_bad_files_are_excluded_by_name_and_the_rest_goes_on(tmp_path):
    manifest = clips(tmp_path, 10)
    (tmp_path / "r0.wav").unlink()
    (tmp_path / "r1.wav").write_bytes(b"")
    (tmp_path / "r2.wav").write_bytes((tmp_path / "r2.wav").read_bytes()[:20_000])
    (tmp_path / "r3.wav").write_text("not audio")
    sounds.write(tmp_path / "r4.wav", np.zeros(16_000))
    result = pictale.evaluate(manifest, tmp_path / "out", experts="acoustic")
    assert sorted(each.recording for each in result.metrics.excluded) == [f"r{n}" for n in range(5)]
    assert result.metrics.counts.recordings == 5
    assert "5 recordings could not be used" in (tmp_path / "out/report.html").read_text()


def test_the_same_audio_under_two_participants_is_refused_in_any_container(tmp_path):
    manifest = clips(tmp_path)
    (tmp_path / "r1.wav").write_bytes((tmp_path / "r0.wav").read_bytes() + b"LIST\x04\0\0\0INFO")
    with pytest.raises(pictale.InputError, match=r"r1 .* same audio as r0"):
        pictale.evaluate(manifest, experts="acoustic")


def test_a_faint_hum_behind_one_class_is_flagged(tmp_path):
    def hummed(samples, is_patient):
        padded = np.pad(samples, 12_000)
        return padded + is_patient * 0.002 * np.sin(
            2 * np.pi * 60 * np.arange(len(padded)) / 16_000
        )

    shortcuts = pictale.evaluate(
        clips(tmp_path, 24, hummed), experts="acoustic", folds=3
    ).metrics.shortcuts
    flagged = {name for name, each in shortcuts.items() if each.flagged}
    assert flagged == {"background", "signal_to_noise"}


def test_a_second_run_recomputes_nothing_and_a_changed_file_only_its_own(tmp_path):
    manifest, cache = clips(tmp_path), tmp_path / "cache"
    pictale.evaluate(manifest, experts="acoustic", cache=cache)
    before = cache_state(cache)
    pictale.evaluate(manifest, experts="acoustic", cache=cache)
    assert cache_state(cache) == before
    sounds.write(tmp_path / "r0.wav", audio.decode(tmp_path / "r0.wav")[:-100])
    pictale.evaluate(manifest, experts="acoustic", cache=cache)
    new = cache_state(cache).keys() - before.keys()
    assert sum(path.is_relative_to(cache / "features") for path in new) == 1


def test_after_a_kill_at_any_stage_the_next_run_gives_the_same_predictions(tmp_path):
    manifest, cache = clips(tmp_path, 20), tmp_path / "cache"
    undisturbed = pictale.evaluate(manifest, experts="acoustic")
    arguments = (
        "evaluate",
        manifest,
        "--experts",
        "acoustic",
        "--out",
        tmp_path / "out",
        "--cache",
        cache,
    )
    for stage, how in (
        ("*", signal.SIGKILL),
        ("features", signal.SIGINT),
        ("folds", signal.SIGKILL),
    ):
        with subprocess.Popen(
            command(*arguments), stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
        ) as process:
            while not any(cache.glob(f"{stage}/*/*")) and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(how)
            assert "Traceback" not in process.communicate()[1]
        assert process.returncode != 0
        shutil.copytree(cache, tmp_path / "left", dirs_exist_ok=False)
        resumed = pictale.evaluate(
            manifest, tmp_path / "out", experts="acoustic", cache=tmp_path / "left"
        )
        assert resumed.predictions == undisturbed.predictions
        shutil.rmtree(tmp_path / "left")


@pytest.mark.parametrize("layout", mockups.LAYOUTS)
def test_every_layout_can_be_evaluated(layout, tmp_path):
    result = pictale.evaluate(
        mockups.LAYOUTS[layout](tmp_path), experts="acoustic", language="en", folds=2
    )
    assert result.metrics.excluded == ()
    assert min(result.metrics.counts.positive, result.metrics.counts.negative) >= 2


def test_overlapping_cuts_under_two_participants_are_refused(tmp_path):
    rows = read_rows(manifest := clips(tmp_path))
    rows[1] |= {"path": "r0.wav", "start": 0.1}
    with pytest.raises(pictale.InputError, match="row 3: 1 has the audio of 0"):
        pictale.evaluate(write_rows(manifest, rows), experts="acoustic")


def test_a_corpus_own_speaker_times_are_used(tmp_path):
    result = pictale.evaluate(mockups.adresso(tmp_path), experts="acoustic", language="en", folds=2)
    assert all(group.time_removed.mean > 0.5 for group in result.population.values())


def test_a_recording_is_decoded_once_and_no_audio_is_left_behind(tmp_path, monkeypatch):
    rows = read_rows(mockups.DEMO / "manifest.csv")[:24:3]
    rows = [x | {"path": mockups.DEMO / x["path"], "image": "", "language": ""} for x in rows]
    decoded, decode = [], cache.decode_clip
    monkeypatch.setattr(cache, "decode_clip", lambda *x: decoded.append(x[0].path) or decode(*x))
    evaluation = pictale.evaluate(
        write_rows(tmp_path / "a.csv", rows), recipe=SMALL, cache=tmp_path / "cache"
    )
    assert evaluation.provenance.features.keys() == {
        "speech",
        "acoustic",
        "text",
        "markers",
        "words",
    }
    assert sorted(decoded) == [row["path"] for row in rows]
    assert sum(x.stat().st_size for x in (tmp_path / "cache").rglob("*") if x.is_file()) < 500_000


def test_the_embeddings_can_be_had_as_features(tmp_path):
    row = {"path": mockups.DEMO / "audio/en01-1.ogg", "image": mockups.DEMO / "pictures/en-1.png"}
    manifest = write_rows(tmp_path / "a.csv", [row])
    frame = pictale.features(manifest, set="speech,text,image", recipe=SMALL).to_frame(False)
    assert list(frame)[:2] + list(frame)[-1:] == ["recording", "speech.1", "image.512"]
    assert frame.shape == frame.dropna().shape == (1, 1 + 768 + 384 + 512)
