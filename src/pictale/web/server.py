"""`serve`: the study page, on this machine alone."""

import os
import secrets
import socket
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Self, Unpack

import uvicorn

from pictale.errors import InputError
from pictale.options import Options, PathLike
from pictale.web.analysis import Analysis
from pictale.web.folder import StudyFolder
from pictale.web.guard import guarded
from pictale.web.routes import application

_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(20_000, 32_000)


@dataclass(frozen=True)
class StudyPage:
    """A page that is served until it is closed."""

    address: str
    """It holds the secret, so whoever has it can read the study."""
    _server: uvicorn.Server
    _thread: threading.Thread
    _analysis: Analysis

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.5)  # On Windows, Ctrl+C does not end an endless wait.

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._analysis.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def serve(
    study: PathLike,
    *,
    model: PathLike | None = None,
    port: int = 0,
    prevalence: float | None = None,
    **options: Unpack[Options],
) -> StudyPage:
    """Start serving a study's page in the background. Port 0 stands for its usual one.

    With a `model`, each visit has a result. The `options` hold for all that the page starts.
    """
    folder = StudyFolder.at(Path(study))
    analysis = Analysis(folder, options, Path(model) if model else None, prevalence)
    listener = _listen(port) if port else _listen_as_usual(folder)
    folder.create()
    port, secret = listener.getsockname()[1], secrets.token_urlsafe(24)
    app = guarded(application(folder, analysis), port, secret)
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    return StudyPage(f"http://{_LOOPBACK}:{port}/{secret}/", server, thread, analysis)


def _listen_as_usual(folder: StudyFolder) -> socket.socket:
    """A browser hands over the sound that it still holds only to the port that it was meant for."""
    try:
        return _listen(_USUAL_PORTS[int(folder.identity, 16) % len(_USUAL_PORTS)])
    except InputError:
        return _listen(0)


def _listen(port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise InputError(f"--port is {port}, but must lie between 0 and 65535")
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"port {port} cannot be used ({reason}): choose another --port") from None
