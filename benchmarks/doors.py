"""Runs a command through each of pictale's doors. Each gives its process's peak memory, in GB."""

import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import pictale

PICTALE = (sys.executable, "-m", "pictale")
_ON_THE_PAGE = {"transcribe": "transcription", "evaluate": "evaluation"}

Door = Callable[..., float | None]
"""From a command, its arguments and its options, to the peak. None if the door lacks it."""


def cli(command: str, *arguments: object, **options: object) -> float:
    line = [*PICTALE, command, *map(str, arguments), *_flags(options)]
    with tempfile.TemporaryFile("w+") as log:
        _, status, usage = os.wait4(subprocess.Popen(line, stdout=log, stderr=log).pid, 0)
        if status and command != "check":  # One recording is rightly found to be no study.
            log.seek(0)
            sys.exit(log.read())
    return usage.ru_maxrss / 2**20


def fresh_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


@contextmanager
def python() -> Iterator[Door]:
    """All the calls share one process, as in a notebook."""
    with fresh_process() as process:
        process.submit(os.getpid).result()
        yield lambda *call, **options: process.submit(_call, *call, **options).result()


@contextmanager
def page(study: Path, **options: object) -> Iterator[Door]:
    """The requests that the page's buttons make, to one server."""
    with served(study, **options) as (address, pid):

        def press(command: str, *_: object, **__: object) -> float | None:
            if command == "check":
                _ask(address, "study")
                _ask(address, "findings")
            elif command in _ON_THE_PAGE:
                _await(address, _ask(address, _ON_THE_PAGE[command], "POST"))
            elif command == "predict":
                _await(address, _ask(address, "results?person=p0", "POST"))
            else:
                return None
            return _peak(pid)

        yield press


@contextmanager
def served(study: Path, **options: object) -> Iterator[tuple[str, int]]:
    """The page's address, and its process."""
    line = [*PICTALE, "serve", str(study), *_flags(options)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip(), server.pid
        finally:
            server.terminate()


def _flags(options: dict[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items()]


def _call(command: str, *arguments: object, **options: object) -> float:
    getattr(pictale, command)(*arguments, **options)
    return _peak(os.getpid())


def _peak(pid: int) -> float:
    (kilobytes,) = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) / 2**20


def _ask(address: str, path: str, method: str = "GET") -> Any:
    headers = {"Origin": address.rsplit("/", 2)[0]}
    with urlopen(Request(f"{address}api/{path}", headers=headers, method=method)) as answer:
        return json.load(answer)


def _await(address: str, name: str) -> None:
    while (task := _ask(address, f"tasks/{name}"))["state"] in ("waiting", "running"):
        time.sleep(0.2)
    if task["state"] == "failed":
        sys.exit(task["notes"][-1])
