import json

import numpy as np
import pytest
from firefox import ALT, CONTROL, ENTER, firefox

from pictale import audio
from pictale.corpora.reading import read_corpus


@pytest.mark.slow
def test_recording_and_correcting_work_in_firefox(serve, study, program, tmp_path):
    with firefox(program("firefox-esr"), tmp_path / "profile") as tab:
        tab.goto(serve(study).address)
        tab.click("flagged")
        tab.shows("Listen to these first")
        tab.type("p", holding=ALT)
        tab.until("document.querySelector('.heard')?.innerText === 'falls.'")
        tab.type("sister" + ENTER)
        tab.type("s", holding=CONTROL)
        tab.shows("✓ Saved")
        tab.click("THE STUDY")

        tab.click("Record a visit")
        for label, text in (("Participant", "007"), ("Examiner", "e1"), ("consented", "")):
            tab.click(label)
            tab.type(text)
        tab.click("Begin the visit")
        tab.click("Start")
        tab.shows("0:02")
        tab.reload()
        tab.click("Continue")
        tab.shows("0:04")
        tab.click("I have finished")
        tab.shows("That is saved")
    corrected, _, recorded = read_corpus(study).recordings
    assert json.loads(corrected.transcript_file.read_bytes())["text"].startswith("The sister falls")
    samples = audio.decode(recorded.audio.path)
    assert len(samples) >= 4 * audio.SAMPLE_RATE
    assert (
        np.abs(np.fft.rfft(samples[: audio.SAMPLE_RATE])).argmax() == 1000
    )  # Its fake microphone's.
