"""How long the study page makes people wait, in Chromium, on synthetic speech.

    python benchmarks/study_page.py [--model MODEL] [--asr MODEL] [--seconds 30]

Without a model, it first trains the default recipe on six recordings of the demo. The visit is
spoken into the page in real time, and the page and the CLI each begin with an empty cache.
"""

import argparse
import csv
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from doors import cli, served
from playwright.sync_api import Page, sync_playwright
from scale_inputs import write_wav

from pictale import audio
from pictale.corpora.reading import read_corpus
from pictale.io.results import to_csv
from pictale.io.transcripts import render_transcript
from pictale.model.provenance import DEMO_STUDY
from pictale.recipe import DEFAULT
from pictale.records import Recording, Transcript, Turn, Word

RECORDINGS = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument(
        "--asr", default=DEFAULT.transcription.model, help="for the model that is trained here"
    )
    parser.add_argument("--seconds", type=int, default=30, help="of speech for each picture")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, browser(Path(name) / "microphone.wav") as tab:
        scratch = Path(name)
        opening(tab, large_study(scratch / "large"))
        result(tab, scratch, given.model or trained(scratch, given.asr), given.seconds)


def opening(tab: Page, study: Path) -> None:
    with served(study) as (address, _):
        began = time.perf_counter()
        tab.goto(address)
        tab.get_by_label("Details of p0", exact=True).wait_for()
        listed = time.perf_counter() - began
        tab.get_by_text("The check found").wait_for()
        checked = time.perf_counter() - began
    print(f"{RECORDINGS:,} recordings: the list in {listed:.2f} s, the findings in {checked:.2f} s")


def result(tab: Page, scratch: Path, model: Path, seconds: int) -> None:
    study = scratch / "visit"
    speak(scratch / "microphone.wav", 0)
    with served(study, model=model, cache=scratch / "page-cache") as (address, _):
        tab.goto(f"{address}#setup")
        tab.get_by_label("Participant", exact=True).fill("p1")
        tab.get_by_label("Examiner").fill("e1")
        tab.get_by_label("has consented").check()
        for number, onwards in enumerate(["Begin the visit", "Next picture", "Next picture"]):
            speak(scratch / "microphone.wav", number)
            for name in (onwards, "Start"):
                tab.get_by_role("button", name=name).click()
            tab.wait_for_timeout(1000 * seconds)
            tab.get_by_role("button", name="I have finished").click()
        began = time.perf_counter()
        tab.get_by_role("button", name="Finish", exact=True).click()
        tab.get_by_role("heading", name="the last picture").wait_for()
        tab.locator(".hold").click(delay=1600)
        tab.get_by_role("button", name="Show the result").click()
        tab.frame_locator("iframe").get_by_text("From 3 recordings").wait_for()
        page = time.perf_counter() - began
    began = time.perf_counter()
    cli("predict", model, study, out=scratch / "out", cache=scratch / "cli-cache")
    alone = time.perf_counter() - began
    lengths = [audio.probe(each.audio.path).seconds for each in read_corpus(study).recordings]
    print(f"Takes of {', '.join(f'{each:.1f}' for each in lengths)} s")
    print(f"The result: {page:.1f} s after the last picture, and {alone:.1f} s by the CLI")
    print(f"The page takes {page / alone:.0%} of the CLI's time")


def large_study(folder: Path) -> Path:
    """Distinct files of 8 seconds, each with a transcript of 150 words."""
    speech = audio.decode(DEMO_STUDY / "audio" / "en01-1.ogg", 0, 8)
    words = tuple(Word("word", n / 20, (n + 1) / 20, "participant") for n in range(150))
    ending, transcript = render_transcript(
        Transcript("en", (Turn(0, 7.5, "participant", words),)), Recording(""), "json"
    )
    (folder / "transcripts").mkdir(parents=True)
    rows = []
    for number in range(RECORDINGS):
        write_wav(folder / f"r{number}.wav", speech[number:])
        (folder / "transcripts" / f"r{number}{ending}").write_text(transcript)
        person = number // 3
        rows.append((f"r{number}.wav", f"p{person}", ("NC", "MCI")[person % 2], number % 3, "en"))
    header = ("path", "participant", "label", "picture", "language")
    (folder / "manifest.csv").write_text(to_csv(header, rows), newline="")
    return folder


def trained(scratch: Path, asr: str) -> Path:
    with (DEMO_STUDY / "manifest.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["participant"] <= "en06"]
    lines = [
        (str(DEMO_STUDY / x["path"]), str(DEMO_STUDY / x["image"]), x["participant"], x["label"])
        for x in rows[::3]
    ]
    manifest, model = scratch / "six.csv", scratch / "model"
    manifest.write_text(to_csv(("path", "image", "participant", "label"), lines), newline="")
    cli("train", manifest, out=model, cache=scratch / "training", folds=2, language="en", asr=asr)
    return model


def speak(microphone: Path, picture: int) -> None:
    """For each picture, one voice's three descriptions, which the browser repeats if need be."""
    paths = sorted((DEMO_STUDY / "audio").glob(f"en{7 + picture:02}-*"))
    write_wav(microphone, np.concatenate([audio.decode(path) for path in paths]))


@contextmanager
def browser(microphone: Path) -> Iterator[Page]:
    flags = [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
    ]
    program = shutil.which(os.environ.get("PICTALE_BROWSER") or "chromium")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program, args=flags).new_page()
        tab.set_default_timeout(600_000)
        yield tab


if __name__ == "__main__":
    main()
