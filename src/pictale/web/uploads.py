"""Receives what a browser sends, up to a limit."""

import tempfile
from collections.abc import AsyncIterator
from pathlib import Path, PurePath

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from pictale import audio
from pictale.audio.container import usual_ending
from pictale.errors import InputError, RecordingError
from pictale.web.takes import Slot

MAX_FILE_BYTES = 2 * 10**9
_MAX_PIECE_BYTES = 16 * 10**6


async def piece_of(request: Request) -> bytes:
    """Some moments of a take."""
    return b"".join([chunk async for chunk in _body(request, "The piece", _MAX_PIECE_BYTES)])


async def receive_take(request: Request, slot: Slot, name: str) -> Path:
    """Make a file from elsewhere a take, unchanged, if all of it can be heard."""
    ending = PurePath(name).suffix.lower()
    with tempfile.TemporaryDirectory(prefix=".part-", dir=slot.folder.root) as place:
        path = Path(place, "upload" + ending * (ending in audio.ENDINGS))
        with path.open("wb") as file:
            async for chunk in _body(request, name, MAX_FILE_BYTES):
                await run_in_threadpool(file.write, chunk)
        return await run_in_threadpool(_adopt, slot, path, name)


def _adopt(slot: Slot, upload: Path, name: str) -> Path:
    try:
        audio.decode(upload)
    except RecordingError as error:
        raise InputError(error.cause, name) from None
    return upload.replace(slot.new_take(upload.suffix or usual_ending(upload)))


async def _body(request: Request, name: str, limit: int) -> AsyncIterator[bytes]:
    promised, received = int(request.headers.get("content-length", 0)), 0
    async for chunk in request.stream():
        received += len(chunk)
        if max(promised, received) > limit:
            raise InputError(f"{name} is larger than the limit of {limit // 10**6:,} MB")
        yield chunk
