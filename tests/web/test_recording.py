"""A visit as staff and participants have it, in Chromium, with a WAV file as the microphone."""

import re
import shutil

import numpy as np
import pytest
import sounds
from pages import (
    as_staff,
    assert_all_labelled,
    begin,
    drop,
    press,
    seconds_shown,
    set_up,
    shows,
    wait_for_seconds,
)
from PIL import Image
from playwright.sync_api import expect

import pictale
from pictale import audio
from pictale.corpora.reading import read_corpus
from pictale.model.provenance import DEMO_STUDY

HELD = """async () => {
    const [{ name }] = await indexedDB.databases();
    const done = (request) => new Promise((end) => (request.onsuccess = () => end(request.result)));
    const store = await done(indexedDB.open(name));
    return done(store.transaction("blocks").objectStore("blocks").count());
}"""


def in_the_study(folder):
    (recording,) = read_corpus(folder).recordings
    return audio.decode(recording.audio.path)


def record(tab, start="Start", seconds=1):
    press(tab, start)
    wait_for_seconds(tab, seconds)
    press(tab, "I have finished")
    shows(tab, "That is saved")


@pytest.fixture
def mp3(tmp_path_factory, speech):
    return sounds.write(tmp_path_factory.mktemp("file") / "a.mp3", speech).read_bytes()


def test_a_visit_from_consent_to_its_result(tab, serve, say, speech, mp3, model, tmp_path, rows):
    say(speech)
    study = tmp_path / "new"
    begin(tab, serve(study, model=model).address)
    record(tab)
    record(tab, "Record again", 3)
    assert_all_labelled(tab)
    press(tab, "Listen")
    expect(tab.get_by_role("button", name="Stop")).to_be_visible()
    for number in (2, 3):
        press(tab, "Next picture")
        expect(tab.get_by_text(f"Picture {number} of 3")).to_be_visible()
        drop(tab, tablet_mp3=mp3)
    press(tab, "Finish")
    shows(tab, "That was the last picture")
    press(as_staff(tab), "Show the result")

    result = tab.frame_locator("iframe")
    expect(result.get_by_role("heading", level=1)).to_have_text("007")
    (expected,) = pictale.predict(model, study, jobs=1).participants
    assert len(expected.recordings) == 3
    expect(result.locator(".headline")).to_contain_text(f"the study's {expected.predicted} group")
    assert (study / "audio/007/007_demo-3.mp3").read_bytes() == mp3
    assert audio.probe(study / "audio/007/007_demo-1.wav").seconds >= 1
    first = rows(study)[0]
    assert (first["path"], first["examiner"]) == ("audio/007/007_demo-1_take2.wav", "e1")
    assert [bool(row["device"]) for row in rows(study)] == [True, False, False]


def test_a_reload_loses_nothing_and_the_picture_is_continued(tab, serve, say, tmp_path):
    say(sounds.tone(20, level=0.05))  # Noise suppression would remove it, gain control raise it.
    begin(tab, serve(tmp_path).address, "Mandarin (简体)")
    shows(tab, "请告诉我")
    press(tab, "开始")
    wait_for_seconds(tab, 3)
    spoken = seconds_shown(tab)
    tab.reload()
    shows(tab, "录音中断了")
    first = in_the_study(tmp_path)
    assert len(first) >= spoken * audio.SAMPLE_RATE
    peaks = np.abs(first[: 2 * audio.SAMPLE_RATE]).reshape(20, -1).max(axis=1)
    assert np.median(peaks) == pytest.approx(0.05, rel=0.03)
    press(tab, "继续")
    wait_for_seconds(tab, spoken + 2)
    press(tab, "我说完了")
    shows(tab, "录音已保存")
    whole = in_the_study(tmp_path)
    assert len(whole) >= len(first) + audio.SAMPLE_RATE
    np.testing.assert_allclose(whole[: len(first) - 100], first[:-100], atol=1e-4)


def test_a_stalled_server_is_warned_of_and_gets_all_after_a_reload(tab, serve, say, tmp_path):
    say(sounds.tone(30))
    begin(tab, serve(tmp_path).address)
    tab.route("**/visit/stream?*", lambda route: None)
    press(tab, "Start")
    expect(tab.get_by_role("alert")).to_contain_text("call a member of staff")
    spoken = seconds_shown(tab)
    assert tab.evaluate(HELD) > 0
    tab.unroute_all(behavior="ignoreErrors")
    with tab.expect_event("dialog") as asked:
        tab.on("dialog", lambda dialog: dialog.accept())
        tab.reload()
    assert asked.value.type == "beforeunload"
    shows(tab, "The recording stopped")
    assert len(in_the_study(tmp_path)) >= spoken * audio.SAMPLE_RATE >= 4 * audio.SAMPLE_RATE
    assert tab.evaluate(HELD) == 0


def test_a_restarted_server_takes_the_rest_of_a_take(tab, serve, say, tmp_path):
    say(sounds.tone(30))
    first = serve(tmp_path)
    begin(tab, first.address)
    press(tab, "Start")
    wait_for_seconds(tab, 1)
    first.page.close()
    wait_for_seconds(tab, spoken := seconds_shown(tab) + 2)
    press(tab, "I have finished")
    expect(tab.get_by_role("timer")).to_have_count(0)
    tab.context.new_page().goto(serve(tmp_path).address)
    shows(tab, "That is saved")
    assert len(in_the_study(tmp_path)) >= spoken * audio.SAMPLE_RATE
    assert len(list((tmp_path / "audio/007").iterdir())) == 1
    assert tab.evaluate(HELD) == 0


def test_a_broken_off_retake_is_not_called_saved_nor_chosen_by_hearing_it(
    tab, serve, say, speech, tmp_path, rows
):
    say(speech)
    begin(tab, serve(tmp_path).address)
    record(tab)
    press(tab, "Record again")
    wait_for_seconds(tab, 1)
    tab.reload()
    shows(tab, "The recording stopped")
    press(tab, "Listen")
    panel = as_staff(tab)
    press(panel, "Listen to take 2")
    assert rows(tmp_path)[0]["path"].endswith("demo-1.wav")
    press(panel, "Use take 1")
    press(panel, "Back to the participant")
    shows(tab, "That is saved")
    assert rows(tmp_path)[0]["path"].endswith("demo-1.wav")


def test_a_lost_microphone_is_reopened_and_silence_replaces_no_speech(
    tab, serve, say, speech, tmp_path, rows
):
    tab.add_init_script("""
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = async (what) => (window.stream = await open(what));
    """)
    say(speech)
    begin(tab, serve(tmp_path).address)
    press(tab, "Start")
    wait_for_seconds(tab, 1)
    tab.evaluate("stream.getTracks()[0].stop()")
    shows(tab, "The recording stopped")
    record(tab, "Continue", 3)
    good = rows(tmp_path)
    assert len(in_the_study(tmp_path)) >= 3 * audio.SAMPLE_RATE
    tab.evaluate("stream.getTracks()[0].enabled = false")
    record(tab, "Record again")
    expect(tab.get_by_role("alert")).to_contain_text("the earlier one is used")
    assert rows(tmp_path) == good


def test_the_participant_sees_their_language_alone_and_cannot_leave(tab, serve, say, study):
    say(sounds.tone(20))
    begin(tab, serve(study).address, "Mandarin (繁體)")
    press(tab, "開始")
    wait_for_seconds(tab, 1)
    tab.go_back()
    tab.locator(".hold").click()
    wait_for_seconds(tab, 3)
    tab.route("**/visit/take?*", lambda route: route.abort())
    press(tab, "我說完了")
    expect(tab.get_by_role("alert")).to_have_text("請聯絡工作人員。")
    assert not re.search("[A-Za-z]", tab.locator("body").inner_text())
    panel = as_staff(tab)
    expect(panel).to_contain_text("pictale does not answer")
    assert "anna" not in panel.inner_text()


@pytest.mark.parametrize(
    ("level", "at_once", "afterwards"),
    [(0, "Nothing can be heard", "No speech can be heard"), (3, "Too loud", "are too loud")],
)
def test_silence_and_clipping_are_told(tab, serve, say, tmp_path, level, at_once, afterwards):
    say(sounds.tone(10, level=level).clip(-1, 1))
    begin(tab, serve(tmp_path).address)
    press(tab, "Start")
    expect(tab.get_by_role("alert")).to_contain_text(at_once)
    press(tab, "I have finished")
    expect(tab.get_by_role("alert")).to_contain_text(afterwards)


def test_dropped_files_are_judged_by_their_content_and_none_is_ignored(
    tab, serve, mp3, tmp_path, rows
):
    begin(tab, serve(tmp_path).address)
    drop(tab, notes_mp3=b"some notes")
    panel = tab.get_by_role("dialog")
    expect(panel).to_contain_text("notes.mp3 is not audio")
    press(panel, "Back to the participant")
    drop(tab, r10_bin=mp3, r2_qta=mp3, r1_3ga=mp3)
    press(panel, "Copy them into the study")
    expect(panel.get_by_text("✓ recorded")).to_have_count(3)
    assert [row["path"][-10:] for row in rows(tmp_path)] == [
        "demo-1.3ga",
        "demo-2.qta",
        "demo-3.mp3",
    ]


def test_a_silent_file_is_told_of(tab, serve, tmp_path):
    begin(tab, serve(tmp_path / "new").address)
    drop(tab, a_mp3=sounds.write(tmp_path / "a.mp3", sounds.tone(level=0)).read_bytes())
    expect(tab.get_by_role("dialog")).to_contain_text("no speech can be heard")


def test_no_take_can_begin_while_a_file_is_being_copied(tab, serve, say, speech, mp3, tmp_path):
    say(speech)
    begin(tab, serve(tmp_path).address)
    held = []
    tab.route("**/visit/upload?*", lambda route: held.append(route))
    with tab.expect_request("**/visit/upload?*"):
        drop(tab, a_mp3=mp3)
    start = tab.get_by_role("button", name="Start")
    expect(start).to_be_disabled()
    start.dispatch_event("click")
    tab.wait_for_timeout(1000)  # A take would have sent two pieces by now.
    held[0].continue_()
    expect(tab.get_by_role("button", name="Next picture")).to_be_enabled()
    assert [path.name for path in (tmp_path / "audio/007").iterdir()] == ["007_demo-1.mp3"]


def test_a_returning_participant_is_offered_their_next_visit(tab, serve, study, mp3, rows):
    set_up(tab, serve(study).address, "Anna")
    expect(tab.get_by_label("Visit", exact=True)).to_have_value("2")
    expect(tab.get_by_text("not validated")).to_be_visible()
    assert "MCI" not in tab.locator("body").inner_text()
    press(tab, "Begin the visit")
    press(as_staff(tab), "Skip picture demo-1")
    expect(tab.get_by_text("Picture 2 of 3")).to_be_visible()
    press(as_staff(tab), "Go to picture demo-1")
    expect(tab.get_by_text("Picture 1 of 3")).to_be_visible()
    drop(tab, a_mp3=mp3)
    shows(tab, "That is saved")
    assert [(x["visit"], x["label"]) for x in rows(study)] == [("1", "MCI"), ("", "NC"), ("2", "")]

    press(as_staff(tab), "Record another visit")
    tab.get_by_label("Visit", exact=True).fill("02")
    tab.get_by_label("has consented").check()
    tab.get_by_label("Participant", exact=True).fill("anna")
    expect(tab.get_by_text("Visit 2: 1 recording, English")).to_be_visible()
    tab.get_by_label("Language").select_option("zh-Hans")
    press(tab, "Begin the visit")
    press(tab, "Continue it in English")
    expect(tab.get_by_text("Picture 2 of 3")).to_be_visible()


def test_the_protocol_sets_the_pictures_the_words_and_the_time(
    tab, serve, say, speech, tmp_path, rows
):
    (tmp_path / "pictures").mkdir()
    Image.open(DEMO_STUDY / "pictures/en-1.png").save(tmp_path / "pictures/Feira.tif")
    shutil.copy(DEMO_STUDY / "pictures/en-2.png", tmp_path / "pictures/unused.png")
    (tmp_path / "protocol.toml").write_text(
        'least_seconds = 3\nmost_seconds = 4\n[languages.Portuguese]\npictures = ["feira.tif"]\n'
        'instruction = "Descreva a <b>figura</b>."\nmore = "Algo mais?"\n'
    )
    say(speech)
    begin(tab, serve(tmp_path).address, "Portuguese")
    shows(tab, "Descreva a <b>figura</b>.")
    tab.wait_for_function("() => document.images[0].naturalWidth > 0")
    press(tab, "▶")
    press(tab, "✓")
    shows(tab, "Algo mais?")
    shows(tab, "✓")
    assert 4 <= len(in_the_study(tmp_path)) / audio.SAMPLE_RATE < 7
    assert [(x["picture"], x["language"]) for x in rows(tmp_path)] == [("Feira", "pt")]
