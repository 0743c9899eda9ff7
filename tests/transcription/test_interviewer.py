"""The examiner in a study. The voices of `one-room/` are real, and its rooms are simulated."""

import json
from dataclasses import replace

import numpy as np
import pytest
import sounds

import pictale
from pictale.audio import decode
from pictale.corpora.reading import read_corpus
from pictale.errors import InputError
from pictale.recipe import DEFAULT
from pictale.records import Clip, Recording, Sound
from pictale.runtime.executor import Executor
from pictale.spans import Span, total, within
from pictale.transcription.pipeline import transcribe

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    executor = Executor.of({"cache": tmp_path_factory.mktemp("cache")})
    return lambda recordings, **more: (
        transcribe(recordings, DEFAULT, executor, "speakers", **more).done
    )


@pytest.fixture(scope="module")
def study(shared_data):
    return lambda name: read_corpus(shared_data / "one-room" / name, ()).recordings


def turns(recording, role):
    path = recording.audio.path
    found = json.loads((path.parents[1] / "truth" / f"{path.stem}.json").read_text())["turns"]
    return [Span(turn["start"], turn["end"]) for turn in found if turn["role"] == role]


def removed(recordings, role):
    shares = [
        (total(within(turns(x, role), x.interviewer)), total(turns(x, role))) for x in recordings
    ]
    return np.divide(*np.sum(shares, axis=0))


@pytest.mark.parametrize("name", ["room", "two-channels"])
@pytest.mark.parametrize("has_column", [True, False])
def test_the_voice_that_recurs_goes_even_where_it_says_most(study, heard, name, has_column):
    found = heard([x if has_column else replace(x, details={}) for x in study(name)])
    assert removed(found.values(), "interviewer") > 0.95
    assert removed(found.values(), "participant") < 0.015
    assert (
        removed([found["p04-2"]], "interviewer")
        > 0.8
        > 0.1
        > removed([found["p04-2"]], "participant")
    )
    assert not any(each.flags for each in found.values())


def test_a_recording_with_one_voice_loses_nothing_in_a_study_that_has_an_examiner(study, heard):
    alone = [replace(each, name=f"{each.name} alone") for each in study("alone")]
    found = heard([*study("room"), *alone])
    assert removed([found[each.name] for each in alone], "participant") < 0.005


def test_a_part_of_a_study_gets_what_the_whole_gives_whatever_its_order_and_labels(study, heard):
    whole = study("room")
    relabelled = [replace(each, label=f"{n % 3}") for n, each in enumerate(reversed(whole))]
    assert heard(whole[7:8], study=relabelled)["p04-2"] == heard(whole)["p04-2"]


def test_a_sample_of_the_examiner_serves_a_single_visit(study, heard, tmp_path):
    others = study("room")[:4]
    prompts = [
        decode(x.audio.path, span.start, span.end)
        for x in others
        for span in turns(x, "interviewer")
    ]
    sample = sounds.write(tmp_path / "examiner.wav", np.concatenate(prompts))
    (visit,) = heard([replace(study("room")[7], examiner_sample=sample)]).values()
    assert removed([visit], "interviewer") > 0.8 > 0.1 > removed([visit], "participant")
    silent = sounds.write(tmp_path / "silent.wav", np.zeros(80_000, np.float32))
    with pytest.raises(InputError, match=r"silent\.wav holds too little speech"):
        heard([replace(study("room")[7], examiner_sample=silent)])


def test_a_participant_with_the_examiners_voice_is_flagged_and_kept(study, heard, tmp_path):
    room = study("room")[:8]
    prompts = [
        decode(x.audio.path, span.start, span.end) for x in room for span in turns(x, "interviewer")
    ]
    staff = Recording(
        "staff", Clip(sounds.write(tmp_path / "a.wav", np.concatenate(prompts))), participant="s"
    )
    found = heard([*room, staff])["staff"]
    assert "recurring_voice" in {flag.kind for flag in found.flags}
    assert found.time_removed < 0.1 * found.duration


def test_with_two_microphones_the_participants_own_is_measured(study, heard):
    assert {each.audio.channel for each in heard(study("two-channels")).values()} == {0}
    assert {each.audio.channel for each in heard(study("room")).values()} == {None}


def test_soft_sentences_are_neither_pauses_nor_another_voice(shared_data, heard):
    names = ("soft-en1", "soft-en2", "level-en1", "level-en2")
    found = heard([Recording(x, Clip(shared_data / f"hard-speech/{x}.flac")) for x in names])
    assert not any(each.interviewer for each in found.values())
    for number in "12":
        soft, level = (found[f"{kind}-en{number}"].speaking_time for kind in ("soft", "level"))
        assert soft == pytest.approx(level, rel=0.08)


def test_a_prompt_is_cut_with_the_silence_on_either_side_of_it():
    speech = (Span(1, 3), Span(5, 6), Span(9, 10), Span(12, 13))
    sound = Sound(Span(0, 14), speech, (), "", 0, ())
    (cut,) = Recording("a", sound=sound, interviewer=(Span(4.9, 6.1),)).omitted
    assert (cut.start, cut.end) == pytest.approx((3, 9), abs=0.04)


def test_the_quality_of_the_sound_is_a_set_of_features(shared_data, tmp_path):
    files = [shared_data / "one-room" / name / "p01-1.ogg" for name in ("room", "phone", "alone")]
    table = pictale.features(files, set="quality", cache=tmp_path).to_frame().set_index("recording")
    room, phone, alone = (table.filter(like=x, axis=0).iloc[0] for x in ("room/", "phone", "alone"))
    assert phone["quality.bandwidth"] < 5000 < 7000 < room["quality.bandwidth"]
    assert 10 < room["quality.signal_to_noise"] < 30 < alone["quality.signal_to_noise"]
    assert alone["quality.interviewer_share"] == 0 < room["quality.interviewer_share"] < 0.3


def test_another_spelling_of_an_examiners_name_hides_no_one(study, heard):
    misspelt = [replace(x, details={"examiner": f"Dr {x.person}"}) for x in study("room")]
    assert removed(heard(misspelt).values(), "interviewer") > 0.95


def test_a_sample_of_the_participant_by_mistake_does_not_remove_them(study, heard):
    room = study("room")
    mistaken = replace(room[0], examiner_sample=study("alone")[0].audio.path)
    assert removed(heard([mistaken, *room[1:]]).values(), "participant") < 0.015


def test_one_voice_that_turns_from_one_microphone_to_the_other_loses_nothing(
    study, heard, tmp_path
):
    samples = decode(study("alone")[0].audio.path)
    gain = np.where(np.arange(len(samples)) < 0.7 * len(samples), 1, 0.3).astype(np.float32)
    path = sounds.write(tmp_path / "a.wav", np.c_[samples * gain, samples * (1.3 - gain)])
    (found,) = heard([Recording("a", Clip(path))]).values()
    assert found.sound.channels
    assert not found.interviewer


def test_a_missing_sample_is_one_problem_that_stops_the_study(shared_data, tmp_path):
    audio = sorted((shared_data / "one-room" / "room").glob("*.ogg"))
    rows = [f"{x},p{n},{'MCI' if n % 2 else 'NC'},gone.wav" for n, x in enumerate(audio)]
    manifest = tmp_path / "manifest.csv"
    manifest.write_text("\n".join(["path,participant,label,Examiner sample", *rows]))
    (problem,) = (x for x in pictale.check(manifest).problems if "gone.wav" in x.message)
    assert problem.stops
    with pytest.raises(InputError, match=r"row 2: the examiner_sample .*gone\.wav"):
        pictale.evaluate(manifest, experts="acoustic")
