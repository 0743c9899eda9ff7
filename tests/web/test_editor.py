"""Correcting transcripts, in Chromium."""

import json
import re
import shutil

import pandas as pd
import pytest
from pages import assert_all_labelled, press
from playwright.sync_api import expect

from pictale.corpora.reading import read_corpus


@pytest.fixture
def editor(tab, serve, study):
    tab.goto(serve(study).address)
    tab.get_by_role("link", name="anna, picture").click()
    expect(word(tab, "buoy")).to_be_focused()
    return tab


def word(tab, text):
    return tab.get_by_role("button", name=text, exact=True)


def said(tab):
    return expect(tab.locator(".participant .word"))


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
    for key in ("ArrowRight", "Delete", "Control+z", "ArrowRight", "Alt+t", "Alt+s", "Alt+p"):
        keys.press(key)
    expect(tab.get_by_role("button", name="Pause", exact=True)).to_be_visible()
    press(tab, "Mark as checked: repetition, 0:01 to 0:01")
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


def test_typing_retypes_a_word_and_the_click_after_it_counts(editor):
    editor.keyboard.type("little sister")
    word(editor, "Anything").click()
    editor.keyboard.press("Delete")
    said(editor).to_have_text(["The", "little", "sister", "falls.", "else?"])
    for key in ("Control+z", "Control+z", "Control+y"):
        editor.keyboard.press(key)
    said(editor).to_have_text(["The", "little", "sister", "falls.", "Anything", "else?"])


def test_a_reload_asks_about_the_open_box(editor):
    editor.keyboard.type("boy")
    with editor.expect_event("dialog") as asked:
        editor.on("dialog", lambda dialog: dialog.dismiss())
        editor.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    expect(editor.get_by_label("The words")).to_have_value("boy")


def test_the_text_follows_slowed_sound_and_a_flag_explains_itself(editor):
    expect(editor.locator(".flags")).to_contain_text("Listen for how often it was said")
    expect(editor.locator(".flag + .word")).to_have_text("buoy")
    editor.get_by_label("Speed").select_option("0.5")
    word(editor, "Play from here").click()
    expect(editor.locator(".heard")).to_have_text("falls.")
    editor.set_viewport_size({"width": 800, "height": 450})
    editor.mouse.wheel(0, 1000)
    expect(word(editor, "Save")).to_be_in_viewport()


def test_next_follows_the_filter_past_a_damaged_recording(tab, serve, study):
    (study / "MCI-carl.wav").write_text("no sound")
    for name in ("NC-dora", "NC-emil"):
        shutil.copy(study / "NC-bert.wav", study / f"{name}.wav")
    for name in ("MCI-carl", "NC-emil"):
        shutil.copy(study / "transcripts/NC-bert.json", study / f"transcripts/{name}.json")
    with (study / "manifest.csv").open("a") as file:
        file.write("MCI-carl.wav,carl\nNC-dora.wav,dora\nNC-emil.wav,emil\n")
    tab.goto(serve(study).address)
    tab.get_by_role("combobox", name="Show").select_option("Flagged, not corrected")
    tab.get_by_role("link", name="bert, picture").click()
    expect(tab.get_by_text("2 more after this one")).to_be_visible()
    tab.keyboard.press("Control+Enter")
    expect(tab.get_by_role("alert")).to_contain_text("This recording is not audio")
    assert "carl" not in tab.locator("body").inner_text()
    press(tab, "Skip")
    expect(tab.get_by_text("This is the last one")).to_be_visible()
    tab.keyboard.press("Alt+n")
    expect(tab.get_by_role("rowheader")).to_have_text(["anna", "carl", "emil"])
    expect(tab.get_by_role("link", name="emil, picture")).to_be_focused()
    shutil.copy(study / "transcripts/NC-bert.json", study / "transcripts/NC-dora.json")
    expect(tab.get_by_role("rowheader")).to_have_text(["anna", "carl", "dora", "emil"])
    tab.get_by_role("combobox", name="Show").select_option("All visits")
    expect(tab.get_by_role("link", name="bert, picture")).to_contain_text("corrected")


def test_a_save_that_failed_at_the_manifest_can_be_repeated(editor, study, rows, monkeypatch):
    replace = type(study).replace

    def as_if_open_in_excel(part, path):
        if path.name == "manifest.csv":
            raise PermissionError(13, "Permission denied", str(part), None, str(path))
        return replace(part, path)

    with monkeypatch.context() as patch:
        patch.setattr(type(study), "replace", as_if_open_in_excel)
        editor.keyboard.type("boy")
        editor.keyboard.press("Control+s")
        expect(editor.locator(".desk .notice")).to_contain_text("manifest.csv cannot be used")
    editor.keyboard.press("Control+s")
    expect(editor.get_by_role("status")).to_have_text("✓ Saved")
    assert "The boy falls" in (study / rows(study)[0]["transcript"]).read_text()


def test_a_workbook_is_told_of_before_the_editing(tab, serve, study):
    pd.read_csv(study / "manifest.csv").to_excel(study / "manifest.xlsx", index=False)
    (study / "manifest.csv").unlink()
    tab.goto(serve(study).address)
    tab.get_by_role("link", name="anna, picture").click()
    expect(tab.get_by_role("alert")).to_contain_text("You can listen, but not correct")
    tab.keyboard.press("Delete")
    expect(word(tab, "buoy")).to_be_focused()
    expect(word(tab, "Save")).to_be_disabled()
