"""Turns anything that FFmpeg decodes into 16 kHz mono samples."""

from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from pictale.errors import RecordingError
from pictale.records import Clip

SAMPLE_RATE = 16_000
Samples = NDArray[np.float32]


def load(clip: Clip) -> Samples:
    """The samples of a clip, with what it omits cut out."""
    samples = decode(clip.path, clip.start, clip.end)
    kept = np.ones(len(samples), dtype=bool)
    for span in clip.omit:
        first, last = (round(max(t - clip.start, 0) * SAMPLE_RATE) for t in (span.start, span.end))
        kept[first:last] = False
    return samples[kept]


def decode(path: Path, start: float = 0.0, end: float | None = None) -> Samples:
    """The sound of a file from `start` to `end`."""
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
    try:
        with av.open(str(path)) as container:
            frames = [*container.decode(audio=0), None]
            pieces = [out.to_ndarray()[0] for frame in frames for out in resampler.resample(frame)]
    except (av.FFmpegError, IndexError) as error:
        raise RecordingError(f"{path} cannot be decoded: {error}") from None
    samples = np.concatenate(pieces, dtype=np.float32)
    return samples[round(start * SAMPLE_RATE) : None if end is None else round(end * SAMPLE_RATE)]
