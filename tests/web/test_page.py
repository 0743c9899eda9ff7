"""The page as staff and participants use it, in Chromium, with a WAV file as the microphone."""

import json
import re

import numpy as np
import pytest
import sounds
from playwright.sync_api import expect

import pictale
from pictale import audio
from pictale.corpora.reading import read_corpus

expect.set_options(timeout=60_000)


@pytest.fixture
def say(microphone_file):
    return lambda samples: sounds.write(microphone_file, samples)


def press(tab, name):
    """With the keyboard, as soon as the button takes it."""
    control = tab.get_by_role("button", name=name, exact=True)
    expect(control).to_be_enabled()
    control.press("Enter")


def begin(tab, address, language="English"):
    tab.goto(address)
    tab.get_by_role("link", name="Record a visit").press("Enter")
    tab.get_by_label("Participant", exact=True).fill("007")
    tab.get_by_label("Language").select_option(label=language)
    tab.get_by_label("has consented").press("Space")
    assert_all_labelled(tab)
    press(tab, "Begin the visit")


def wait_for_seconds(tab, seconds):
    expect(tab.get_by_role("timer")).to_have_text(re.compile(rf"0:(0[{seconds}-9]|[1-5]\d)"))


def assert_all_labelled(tab):
    lines = tab.locator("main").aria_snapshot().splitlines()
    roles = "button|link|textbox|searchbox|combobox|checkbox|meter|progressbar|img"
    controls = [line for line in lines if re.match(rf"\s*- '?({roles})\b", line)]
    assert controls
    assert [line for line in controls if not re.match(rf"\s*- '?({roles}) [\"/]", line)] == []


def test_a_visit_from_consent_to_its_result(tab, serve, say, speech, model, tmp_path):
    say(speech)
    from_a_tablet = sounds.write(tmp_path / "tablet.m4a", speech)
    study = tmp_path / "new"
    begin(tab, serve(study, model=model).address)
    for again in (False, True):
        press(tab, "Record again" if again else "Start")
        wait_for_seconds(tab, 1 + 2 * again)
        assert_all_labelled(tab)
        press(tab, "I have finished")
    press(tab, "Listen")
    expect(tab.get_by_role("button", name="Stop")).to_be_visible()
    expect(tab.get_by_label("Take to use")).to_have_value("007_demo-1_take2.wav")
    for number in (2, 3):
        press(tab, "Next picture")
        expect(tab.get_by_text(f"Picture {number} of 3")).to_be_visible()
        tab.get_by_label("Use a file").set_input_files(from_a_tablet)
    press(tab, "Finish")
    tab.get_by_role("link", name="Show the result").press("Enter")

    result = tab.frame_locator("iframe")
    expect(result.get_by_role("heading", level=1)).to_have_text("007")
    (expected,) = pictale.predict(model, study, jobs=1).participants
    assert len(expected.recordings) == 3
    expect(result.locator(".headline")).to_contain_text(f"the study's {expected.predicted} group")
    assert (study / "audio/007/007_demo-3.m4a").read_bytes() == from_a_tablet.read_bytes()
    assert audio.probe(study / "audio/007/007_demo-1.wav").seconds >= 1


def test_a_reload_in_mid_recording_keeps_the_sound_untouched(tab, serve, say, tmp_path):
    say(sounds.tone(20, level=0.05))  # Noise suppression would remove it, gain control raise it.
    begin(tab, serve(tmp_path).address, "Mandarin (简体)")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("请告诉我")
    press(tab, "开始")
    wait_for_seconds(tab, 3)
    tab.reload()
    expect(tab.get_by_role("heading", level=1)).to_have_text("这段录音中断了。")
    (recording,) = read_corpus(tmp_path).recordings
    samples = audio.decode(recording.audio.path)
    assert recording.language == "zh"
    assert len(samples) >= 2 * audio.SAMPLE_RATE
    peaks = np.abs(samples[: 2 * audio.SAMPLE_RATE]).reshape(20, -1).max(axis=1)
    assert np.median(peaks) == pytest.approx(0.05, rel=0.03)


def test_a_take_that_was_broken_off_is_called_so_until_it_is_kept(tab, serve, say, tmp_path):
    say(sounds.tone(20))
    begin(tab, serve(tmp_path).address, "Mandarin (简体)")
    tab.get_by_label("使用文件").set_input_files(sounds.write(tmp_path / "a.wav", sounds.tone()))
    press(tab, "下一张")
    press(tab, "开始")
    wait_for_seconds(tab, 2)

    restarted = serve(tmp_path).address
    tab.goto(restarted)
    expect(tab.get_by_role("link", name="unfinished")).to_have_text(re.compile("^demo-2"))
    expect(tab.get_by_role("cell", name="Mandarin")).to_be_visible()
    begin(tab, restarted, "Mandarin (简体)")
    press(tab, "Continue that visit")
    expect(tab.get_by_text("第 2 张")).to_be_visible()
    press(tab, "保留")
    expect(tab.get_by_role("button", name="下一张")).to_be_visible()
    tab.get_by_role("link", name="离开").click()
    expect(tab.get_by_role("link", name="picture demo-2")).not_to_contain_text("unfinished")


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


def test_sound_that_could_not_be_sent_is_sent_later(tab, serve, say, tmp_path):
    say(sounds.tone(20))
    begin(tab, serve(tmp_path).address)
    tab.route("**/visit/stream?*", lambda route: route.abort())
    press(tab, "Start")
    expect(tab.get_by_role("alert")).to_contain_text("not being saved")
    wait_for_seconds(tab, 2)
    tab.unroute("**/visit/stream?*")
    press(tab, "I have finished")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("That is saved")
    assert audio.probe(read_corpus(tmp_path).recordings[0].audio.path).seconds >= 2


def test_a_dropped_file_becomes_a_take_only_if_it_is_audio(tab, serve, tmp_path):
    sound = sounds.write(tmp_path / "tablet.mp3", sounds.tone()).read_bytes()
    begin(tab, serve(tmp_path / "new").address)

    def drop(content):
        script = """(bytes) => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([new Uint8Array(bytes)], "tablet.mp3"));
            return dropped;
        }"""
        dropped = tab.evaluate_handle(script, list(content))
        tab.get_by_role("img", name="Picture 1").dispatch_event("drop", {"dataTransfer": dropped})

    drop(b"some notes")
    expect(tab.get_by_role("alert")).to_contain_text("tablet.mp3 is not audio")
    drop(sound)
    expect(tab.get_by_role("heading", level=1)).to_contain_text("That is saved")
    assert [path.read_bytes() for path in (tmp_path / "new/audio/007").iterdir()] == [sound]


def test_a_transcript_is_corrected_blind_and_from_the_keyboard(tab, serve, study):
    tab.goto(serve(study).address)
    link = tab.get_by_role("link", name="anna, picture cookie: ⚑ 1 flagged")
    expect(link).to_be_visible()
    assert "MCI" not in tab.get_by_role("table").inner_text()
    assert_all_labelled(tab)
    link.press("Enter")
    expect(tab.get_by_role("button", name="buoy")).to_be_focused()  # The flagged word.
    assert not re.search("MCI|anna|23", tab.locator("body").inner_text())
    assert not re.search("MCI|anna", tab.url.partition("#")[2])
    assert_all_labelled(tab)

    keys = tab.keyboard
    keys.press("Enter")
    keys.type("little boy\n")
    for key in ("ArrowRight", "Delete", "Control+z", "ArrowRight", "t", "s", "p"):
        keys.press(key)
    expect(tab.get_by_role("button", name="Pause")).to_be_visible()
    press(tab, "Checked: repetition, 0:01 to 0:01")
    keys.press("Control+s")
    expect(tab.get_by_role("status")).to_have_text("✓ Saved")

    saved = json.loads(read_corpus(study).recordings[0].transcript_file.read_bytes())
    assert (saved["text"], saved["flags"]) == ("The little boy falls.", [])
    assert [word["start"] for word in saved["words"][3:6]] == [None, None, 2.8]  # To be aligned.
    assert saved["turns"][-1] == {"start": 3.5, "end": 4.3, "speaker": "interviewer"}
    press(tab, "Save and go to the next")
    expect(tab.get_by_role("button", name="buoy")).to_be_focused()

    keys.press("Delete")
    with tab.expect_event("dialog") as asked:
        tab.on("dialog", lambda dialog: dialog.dismiss())
        tab.get_by_role("link", name="The study").click()
    assert asked.value.message == "Leave without saving?"
    expect(tab.get_by_role("status")).to_have_text("Not saved yet")


def test_no_take_can_begin_while_a_file_is_being_copied(tab, serve, say, speech, tmp_path):
    say(speech)
    begin(tab, serve(tmp_path / "new").address)
    start = tab.get_by_role("button", name="Start")
    expect(start).to_be_enabled()
    held = []
    tab.route("**/visit/upload?*", lambda route: held.append(route))
    with tab.expect_request("**/visit/upload?*"):
        tab.get_by_label("Use a file").set_input_files(sounds.write(tmp_path / "a.wav", speech))
    expect(start).to_be_disabled()
    start.dispatch_event("click")
    tab.wait_for_timeout(1000)  # A take would have sent two pieces by now.
    held[0].continue_()
    expect(tab.get_by_role("button", name="Next picture")).to_be_enabled()
    assert [path.name for path in (tmp_path / "new/audio/007").iterdir()] == ["007_demo-1.wav"]


def test_details_are_filled_in_and_stay_text(tab, serve, study, rows):
    tab.goto(serve(study).address)
    press(tab, "Details of bert")
    tab.get_by_label("Diagnosis", exact=True).fill("<i>SCD</i>")
    assert_all_labelled(tab)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("button", name="Details of bert")).to_be_focused()
    tab.get_by_label("Show diagnoses").press("Space")
    expect(tab.get_by_role("cell", name="<i>SCD</i>")).to_be_visible()
    assert [row["label"] for row in rows(study)] == ["MCI", "<i>SCD</i>"]


def test_any_visit_of_a_long_list_can_be_reached(tab, serve, tmp_path):
    lines = ["recording,participant", *(f"r{number},p{number}" for number in range(70))]
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    tab.goto(serve(tmp_path).address)
    tab.get_by_label("Find a participant").fill("P69")
    expect(tab.get_by_role("rowheader")).to_have_text(["p69"])
    tab.get_by_label("Find a participant").clear()
    press(tab, "Show all 70 visits")
    expect(tab.get_by_role("rowheader")).to_have_count(70)


def test_without_a_model_there_are_no_results(tab, serve, study):
    address = serve(study).address
    tab.goto(address)
    expect(tab.get_by_text("The check found")).to_be_visible()
    expect(tab.get_by_role("link", name="Result")).to_have_count(0)
    tab.goto(f"{address}#result?person=anna&visit=")
    expect(tab.get_by_role("alert")).to_contain_text("without --model")


def test_an_evaluation_goes_on_through_a_reload(tab, serve, six_people, cheaply):
    tab.goto(serve(six_people, **cheaply).address)
    with tab.expect_response("**/api/evaluation?*"):
        press(tab, "Evaluate the study")
    tab.reload()
    with tab.expect_popup() as report:
        tab.get_by_role("link", name="Open the report").click()
    expect(report.value.locator("body")).to_contain_text("AUC")
    with report.value.expect_download() as table:
        report.value.get_by_role("link", name="Word").first.click()
    assert table.value.path().read_bytes().startswith(b"PK")
    metrics = json.loads((six_people / "evaluation" / "metrics.json").read_bytes())
    assert metrics["counts"]["participants"] == 6
    expect(tab.get_by_text("Transcribed 6")).to_be_visible()
