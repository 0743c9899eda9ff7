"""Receives what a browser sends, up to a limit."""

from collections.abc import AsyncIterator
from pathlib import Path, PurePath

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from pictale import audio
from pictale.errors import InputError

MAX_FILE_BYTES = 2 * 10**9
_MAX_PIECE_BYTES = 16 * 10**6


async def piece_of(request: Request) -> bytes:
    """Some moments of a take."""
    return b"".join([chunk async for chunk in _body(request, "The piece", _MAX_PIECE_BYTES)])


async def receive_file(request: Request, name: str, place: Path) -> Path:
    ending = PurePath(name).suffix.lower()
    if ending not in audio.ENDINGS:
        raise InputError(f"{name} is not audio: give a file such as .wav, .m4a, .mp3 or .mp4")
    path = place / f"upload{ending}"
    with path.open("wb") as file:
        async for chunk in _body(request, name, MAX_FILE_BYTES):
            await run_in_threadpool(file.write, chunk)
    return path


async def _body(request: Request, name: str, limit: int) -> AsyncIterator[bytes]:
    promised, received = int(request.headers.get("content-length", 0)), 0
    async for chunk in request.stream():
        received += len(chunk)
        if max(promised, received) > limit:
            raise InputError(f"{name} is larger than the limit of {limit // 10**6:,} MB")
        yield chunk
