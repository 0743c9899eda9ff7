import importlib.util
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def _give_up(reason):
    """What a laptop may lack, CI must have."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def shared_data():
    """Other people's recordings, which lie beside the checkout and are not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        _give_up("the real data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def spacy_pipelines():
    if not all(map(importlib.util.find_spec, ["en_core_web_sm", "zh_core_web_sm"])):
        _give_up("spaCy's pipelines are not installed: run make pipelines")


@pytest.fixture(scope="session")
def program():
    """Finds one that the tests check pictale against."""
    return lambda name: shutil.which(name) or _give_up(f"there is no {name}: run make checkers")


@pytest.fixture(scope="session", autouse=True)
def _one_cache(tmp_path_factory):
    """Tests share their transcripts and features, and leave none in the working folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PICTALE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def microphone_file(tmp_path_factory):
    """The browser's microphone plays this WAV file, as it is when a page opens the microphone."""
    return tmp_path_factory.mktemp("microphone") / "microphone.wav"


@pytest.fixture(scope="session")
def browser(microphone_file):
    """Chromium, from PICTALE_BROWSER or the PATH."""
    from playwright.sync_api import sync_playwright

    names = filter(None, [os.environ.get("PICTALE_BROWSER"), "chromium", "chromium-browser"])
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        _give_up("there is no browser: install chromium, or name its program in PICTALE_BROWSER")
    microphone = [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone_file}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=microphone)
