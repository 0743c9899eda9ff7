"""WAV files of one channel of 32-bit floats, which is what a browser's microphone gives."""

import os
import struct
from pathlib import Path

import numpy as np

from pictale import audio
from pictale.records import Clip

SAMPLE_BYTES = 4
_HEADER = struct.Struct("<4sI4s 4sIHHIIHH 4sI")
_FLOATS = 3


def header(rate: int, size: int) -> bytes:
    """What precedes `size` bytes of samples."""
    return _HEADER.pack(
        *(b"RIFF", _HEADER.size - 8 + size, b"WAVE"),
        *(b"fmt ", 16, _FLOATS, 1, rate, rate * SAMPLE_BYTES, SAMPLE_BYTES, 8 * SAMPLE_BYTES),
        *(b"data", size),
    )


def held(path: Path) -> int:
    """The bytes of samples in a file."""
    return max(path.stat().st_size - _HEADER.size, 0)


def samples_at(path: Path, rate: int) -> bytes:
    """Those of a take, for going on with a microphone that may have another rate."""
    content = path.read_bytes()
    own, samples = _HEADER.unpack_from(content)[7], content[_HEADER.size :]
    if own == rate:
        return samples[: len(samples) - len(samples) % SAMPLE_BYTES]
    from scipy.signal import resample_poly

    known = np.frombuffer(samples, "<f4", len(samples) // SAMPLE_BYTES)
    return bytes(resample_poly(known, rate, own).astype("<f4"))


def write_at(path: Path, rate: int, offset: int, samples: bytes) -> None:
    """The header follows the samples, so the file is whole whenever the program is killed."""
    with path.open("r+b") as file:
        file.seek(_HEADER.size + offset)
        file.write(samples)
        size = max(file.seek(0, os.SEEK_END) - _HEADER.size, 0)
        file.seek(0)
        file.write(header(rate, size))
        file.flush()
        os.fsync(file.fileno())


def as_heard(clip: Clip) -> bytes:
    """A clip as the models hear it, and as any browser plays it, whatever its own format."""
    samples = audio.decode(clip.path, clip.start, clip.end).astype("<f4", copy=False)
    return header(audio.SAMPLE_RATE, samples.nbytes) + samples.data
