"""A real scheduler and two worker processes, on loopback and over TLS."""

import importlib
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import dask
import pytest
from distributed import Client
from studies import SMALL, text_study, write_rows

import pictale
from pictale.errors import InputError, PictaleError
from pictale.model.provenance import DEMO_STUDY
from pictale.records import Clip, Recording
from pictale.runtime import cluster as clustering
from pictale.runtime.executor import Executor
from pictale.runtime.pretrained import fetch
from pictale.runtime.progress import Progress
from pictale.transcription.pipeline import transcribe
from pictale.transcription.whisper import Engine

pytestmark = pytest.mark.slow

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SPEECH = DEMO_STUDY / "audio" / "en01-1.ogg"


@dataclass
class Running:
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@pytest.fixture(scope="module", autouse=True)
def tls(tmp_path_factory):
    """Dask's settings, as docs/cluster.md gives them, for this process and those that it starts."""
    folder = tmp_path_factory.mktemp("tls")
    key, certificate = str(folder / "key.pem"), str(folder / "cert.pem")
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=pictale"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    roles = {role: {"cert": certificate, "key": key} for role in ("scheduler", "worker", "client")}
    comm = {"require-encryption": True, "tls": {"ca-file": certificate, **roles}}
    (folder / "dask.json").write_text(json.dumps({"distributed": {"comm": comm}}))
    settings = {"distributed.comm": dask.config.merge(dask.config.get("distributed.comm"), comm)}
    with pytest.MonkeyPatch.context() as patch, dask.config.set(settings):
        patch.setenv("DASK_CONFIG", str(folder))
        yield


@contextmanager
def running(folder, workers):
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--protocol", "tls", *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder))
            stack.callback(process.kill)
            return process

        file = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.stat().st_size):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        processes = [
            start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(workers)
        ]
        if workers:
            with Client(address) as client:
                client.wait_for_workers(workers, timeout=120)
        yield Running(address, scheduler, processes)


@pytest.fixture(scope="module")
def cluster(tls, tmp_path_factory):
    with running(tmp_path_factory.mktemp("cluster"), workers=2) as started:
        yield started


@pytest.fixture
def executor(cluster, tmp_path):
    return Executor.of({"cache": tmp_path / "cache", "scheduler": cluster.address})


@pytest.fixture
def private(tmp_path, monkeypatch):
    """A folder that is another one for the workers, as a node's own disk is."""
    if sys.platform != "linux":
        pytest.skip("only Linux has such a path")
    monkeypatch.chdir(tmp_path)
    return Path("/proc/self/cwd")


class Killer(Progress):
    """Kills a worker once the first recording is transcribed."""

    def __init__(self, worker):
        self.worker = worker

    def update(self, task, done, total):
        if (task, done) == ("Transcribing", 1):
            self.worker.kill()


def test_a_relative_path_keeps_its_meaning(executor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("note.txt").write_text("here")
    assert executor.map("Reading", Path.read_text, {"a": Path("note.txt")}).done == {"a": "here"}
    assert executor.threads() == 1


def test_predictions_are_those_of_one_machine_though_a_worker_is_killed(cluster, tmp_path):
    rows = [
        {
            "path": DEMO_STUDY / "audio" / f"en{person:02}-1.ogg",
            "end": 5,
            "participant": person,
            "label": ("NC", "MCI")[person % 2],
            "language": "en",
        }
        for person in range(1, 9)
    ]
    manifest = write_rows(tmp_path / "manifest.csv", rows)

    def evaluate(cache, **options):
        options |= {"recipe": SMALL, "experts": "speech,acoustic,words", "device": "cpu"}
        return pictale.evaluate(manifest, cache=tmp_path / cache, **options).predictions

    def entries(cache):
        files = (tmp_path / cache).glob("*/*/*")
        return {file.name: file.read_bytes() for file in files if not file.name.startswith(".part")}

    def whispers():
        import gc

        return sum(type(each).__name__ == "Whisper" for each in gc.get_objects())

    remote = evaluate("remote", scheduler=cluster.address, progress=Killer(cluster.workers[0]))
    assert cluster.workers[0].poll() is not None
    assert len(remote) == len(rows)
    assert remote == evaluate("local")
    assert entries("remote") == entries("local")
    with Client(cluster.address) as client:
        assert list(client.run(whispers).values()) == [1]


def test_a_bad_recording_is_excluded_as_on_one_machine(executor, tmp_path):
    (tmp_path / "bad.wav").write_text("not audio")
    recordings = [Recording(name, Clip(tmp_path / name)) for name in ("bad.wav", "absent.wav")]
    heard = transcribe(recordings, SMALL, executor, "language")
    assert len(heard.failed) == 2
    assert heard == transcribe(recordings, SMALL, executor.here(most_jobs=2), "language")


def test_a_file_that_workers_cannot_see_stops_the_job(executor, private):
    (private / "a.ogg").write_bytes(SPEECH.read_bytes())
    with pytest.raises(InputError, match=r"a worker on .* cannot read \S+a\.ogg"):
        transcribe([Recording("a", Clip(private / "a.ogg"))], SMALL, executor, "language")


def test_a_cache_that_workers_do_not_share_stops_the_job(cluster, private):
    with pytest.raises(InputError, match=r"a worker on .* cannot use the cache"):
        pictale.transcribe(SPEECH, cache=private, scheduler=cluster.address)


def test_a_model_that_workers_cannot_see_stops_the_job(executor, private):
    model = fetch("openai/whisper-tiny")
    (private / "whisper").symlink_to(model.folder)
    engine = Engine(replace(model, folder=private / "whisper"), private / "whisper")
    with pytest.raises(InputError, match=r"a worker on .* cannot read \S+whisper"):
        executor.map("Loading", Engine.load, {"a": engine})


def test_a_worker_with_another_version_stops_the_job(executor, monkeypatch):
    monkeypatch.setattr(clustering, "_version", lambda: "99")
    with pytest.raises(InputError, match="but needs 99"):
        executor.map("Counting", len, {"a": "text"})


def test_a_wait_for_workers_is_told_and_a_lost_scheduler_ends_it(tmp_path):
    notes = []

    class Watcher(Progress):
        note = notes.append

        def update(self, task, done, total):
            empty.scheduler.kill()

    with running(tmp_path, workers=0) as empty:
        executor = Executor.of(
            {"cache": tmp_path, "progress": Watcher(), "scheduler": empty.address}
        )
        with pytest.raises(PictaleError, match="was lost"):
            executor.map("Counting", len, {"a": "text"})
    assert notes == [f"Waiting for a worker to join {empty.address}."]


def test_an_unreachable_scheduler_is_named():
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        closed.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address} cannot be reached"):
            pictale.transcribe(SPEECH, scheduler=address)


def test_nothing_is_sent_in_the_clear_where_dask_requires_encryption(cluster):
    with pytest.raises(InputError, match=r"require encryption: give .* as tls:"):
        Executor.of({"scheduler": cluster.address.replace("tls://", "tcp://")})


def test_a_missing_extra_is_named(cluster, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="pip install distributed"):
        Executor.of({"scheduler": cluster.address})


def test_an_extractor_that_the_workers_have_never_seen_runs_on_them(cluster, tmp_path):
    @pictale.register
    class Process(pictale.Extractor):
        name, needs, columns = "process", ("words",), ("process.id",)

        def extract(self, description):
            return os.getpid()

    table = pictale.features(
        text_study(tmp_path, 4), set="process", scheduler=cluster.address
    ).table
    assert {row[0] for row in table.rows.values()} <= {each.pid for each in cluster.workers}
    assert len(table.rows) == 12


def test_a_package_that_the_workers_lack_stops_the_job(cluster, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def count(text): return len(text)")
    monkeypatch.syspath_prepend(tmp_path)
    executor = Executor.of({"cache": tmp_path, "scheduler": cluster.address})
    with pytest.raises(InputError, match=r"a worker on .* No module named 'only_here'"):
        executor.map("Counting", importlib.import_module("only_here").count, {"a": "text"})
