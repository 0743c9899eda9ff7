"""Writes takes while they are being spoken. No piece is refused for coming late, or twice."""

import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from pictale import audio
from pictale.corpora.files import unfinished_mark
from pictale.errors import InputError, PictaleError
from pictale.web import wav
from pictale.web.takes import Slot

_LARGEST_WAV = 2**31


class Piece(BaseModel):
    """Where some samples belong."""

    token: str
    """What the browser calls the take."""
    rate: Annotated[int, Field(ge=8_000, le=384_000)]
    offset: Annotated[int, Field(ge=0)]
    """The bytes that came before under this token."""
    after: str = ""
    """The take that this one continues, and so begins with."""
    device: str = ""


class _Stream(NamedTuple):
    take: Path
    shift: int
    """From an offset under its token to one in its file."""


@dataclass(frozen=True)
class Recorder:
    _streams: dict[str, _Stream] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def write(self, slot: Slot, piece: Piece, samples: bytes) -> Path:
        if not samples or (piece.offset | len(samples)) % wav.SAMPLE_BYTES:
            raise InputError("A piece of a take must hold whole samples")
        with self._lock:
            stream = self._streams.get(piece.token) or _recalled(_takes(slot), piece.token)
            is_new = not (stream and _fits(stream, piece, len(samples)))
            if is_new or stream is None:
                stream = _begin(slot, piece)
            self._streams[piece.token] = stream
            wav.write_at(stream.take, piece.rate, stream.shift + piece.offset, samples)
        # A first take is listed at once, and a retake only when it is finished. If the manifest
        # cannot be written now, the sound is still saved, and the end of the take will say why.
        if is_new:
            with suppress(PictaleError, OSError):
                chosen = slot.chosen(slot.folder.corpus().recordings)
                if chosen is None or (chosen.name == piece.after and not piece.offset):
                    slot.choose(stream.take, piece.device)
        return stream.take


def _takes(slot: Slot) -> list[Path]:
    try:
        return slot.takes(slot.folder.corpus().recordings)
    except InputError:
        return slot.takes(())


def _recalled(takes: Sequence[Path], token: str) -> _Stream | None:
    """From before a restart."""
    for take in takes:
        with suppress(OSError, ValueError, KeyError):
            return _Stream(take, json.loads(unfinished_mark(take).read_bytes())[token])
    return None


def _fits(stream: _Stream, piece: Piece, size: int) -> bool:
    start, longest = stream.shift + piece.offset, audio.MAX_SECONDS * piece.rate * wav.SAMPLE_BYTES
    return stream.take.exists() and 0 <= start <= min(
        wav.held(stream.take), longest - size, _LARGEST_WAV
    )


def _begin(slot: Slot, piece: Piece) -> _Stream:
    earlier = [x for x in _takes(slot) if x.name == piece.after and not piece.offset]
    opening = wav.samples_at(earlier[0], piece.rate) if earlier else b""
    stream = _Stream(slot.new_take(".wav"), len(opening) - piece.offset)
    unfinished_mark(stream.take).write_text(json.dumps({piece.token: stream.shift}))
    wav.write_at(stream.take, piece.rate, 0, opening)
    return stream
