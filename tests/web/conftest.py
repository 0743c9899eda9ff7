import csv
import http.client
import json
import shutil
import time
from contextlib import ExitStack, closing
from urllib.parse import urlencode, urlsplit

import pytest
import sounds

import pictale
from pictale import audio
from pictale.model.provenance import DEMO_STUDY

ASR = "openai/whisper-tiny"
SAID = [
    ("What", 0.2, 0.5, "interviewer"),
    ("happens?", 0.5, 1.0, "interviewer"),
    ("The", 1.2, 1.4, "participant"),
    ("buoy", 1.4, 1.8, "participant"),
    ("falls.", 2.8, 3.2, "participant"),
    ("Anything", 3.5, 3.9, "participant"),
    ("else?", 3.9, 4.3, "participant"),
]


class Client:
    """Calls a page's server as its scripts do."""

    def __init__(self, page):
        self.page, self.address = page, getattr(page, "address", page)
        self.parts = urlsplit(self.address)

    def raw(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection(self.parts.netloc, timeout=60)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()

    def call(self, method, path, body=None, **query):
        is_json = isinstance(body, dict)
        return self.raw(
            method,
            f"{self.parts.path}api/{path}?{urlencode(query)}",
            json.dumps(body) if is_json else body,
            {"Content-Type": "application/json"} if is_json else {},
        )

    def ok(self, method, path, body=None, **query):
        status, content = self.call(method, path, body, **query)
        assert status == 200, content
        return json.loads(content)

    def refusal(self, method, path, body=None, **query):
        status, content = self.call(method, path, body, **query)
        assert status in (400, 409), content
        return json.loads(content)["error"]

    def recordings(self):
        visits = self.ok("GET", "study")["visits"]
        return [each["key"] for visit in visits for each in visit["recordings"]]

    def finished(self, name):
        while (task := self.ok("GET", f"tasks/{name}"))["state"] in ("waiting", "running"):
            time.sleep(0.05)
        return task


@pytest.fixture
def serve():
    """Starts a page, and gives a client of it."""
    with ExitStack() as pages:

        def start(study, **options):
            page = pictale.serve(study, **{"asr": ASR, "jobs": 1, **options})
            return Client(pages.enter_context(page))

        yield start


@pytest.fixture
def rows():
    def read(study):
        with (study / "manifest.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture
def study(tmp_path):
    """Two people, with an automatic transcript each that wants correcting."""
    folder = tmp_path / "study"
    content = {
        "format": 1,
        "language": "en",
        "text": "The buoy falls. Anything else?",
        "words": [dict(zip(("text", "start", "end", "speaker"), x, strict=True)) for x in SAID],
        "turns": [
            {"start": 0.2, "end": 1.0, "speaker": "interviewer"},
            {"start": 1.2, "end": 4.3, "speaker": "participant"},
        ],
        "pauses": [{"start": 1.8, "end": 2.8}],
        "flags": [{"kind": "repetition", "start": 1.4, "end": 1.8}],
    }
    (folder / "transcripts").mkdir(parents=True)
    for name, hertz in (("MCI-anna", 220), ("NC-bert", 110)):
        sounds.write(folder / f"{name}.wav", sounds.tone(5, hertz))
        (folder / "transcripts" / f"{name}.json").write_text(json.dumps(content))
    (folder / "manifest.csv").write_text(
        "path,participant,label,picture,language,mmse,nurse\n"
        "MCI-anna.wav,anna,MCI,cookie,en,23,Jo\n"
        "NC-bert.wav,bert,NC,cookie,en,29,Al\n"
    )
    return folder


@pytest.fixture(scope="session")
def speech():
    """Synthetic speech, which begins at once."""
    return audio.decode(DEMO_STUDY / "audio" / "en07-1.ogg", 0.5, 12)


@pytest.fixture(scope="session")
def _six_people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("six")
    lines = ["path,participant,label,picture,language,end"]
    for number, label in enumerate(["MCI", "NC", "NC", "MCI", "NC", "MCI"], start=1):
        shutil.copy(DEMO_STUDY / "audio" / f"en0{number}-1.ogg", folder)
        lines.append(f"en0{number}-1.ogg,en0{number},{label},1,en,8")
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture
def six_people(_six_people, tmp_path):
    """The smallest of studies that can be evaluated, from the synthetic demo."""
    return shutil.copytree(_six_people, tmp_path / "six")


@pytest.fixture(scope="session")
def cheaply():
    return {"experts": "acoustic,markers", "asr": ASR, "folds": 2, "epochs": 2, "jobs": 1}


@pytest.fixture(scope="session")
def model(_six_people, cheaply, tmp_path_factory):
    return pictale.train(_six_people, tmp_path_factory.mktemp("model"), **cheaply).out


@pytest.fixture
def tab(browser):
    """A tab in which no script may fail, and nothing may be fetched from another place."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(60_000)
    faults, fetched = [], set()
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("request", lambda request: fetched.add(urlsplit(request.url).hostname))
    yield context.new_page()
    context.close()
    assert not faults
    assert fetched - {None} == {"127.0.0.1"}  # Sound is played from a blob, which has no host.


@pytest.fixture
def say(microphone_file):
    return lambda samples: sounds.write(microphone_file, samples)
