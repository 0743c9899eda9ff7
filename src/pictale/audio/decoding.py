"""Decodes a stretch of a sound file to one channel at one rate."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from pictale.arrays import Floats
from pictale.audio.container import SLACK_SECONDS, Header, opened, origin, probe
from pictale.errors import RecordingError
from pictale.records import Clip
from pictale.spans import Span

SAMPLE_RATE = 16_000
MAX_SECONDS = 3 * 3600
Samples = NDArray[np.float32]

LEVEL_SECONDS = 0.02

_LEVEL_FRAME = round(LEVEL_SECONDS * SAMPLE_RATE)
_RUN_UP_SECONDS = 1
"""A decoder needs some frames after a seek before its output is right."""
_OVERSHOOT_SECONDS = 1
"""People round the end of a cut up."""
_STRAY_PACKETS = 3
"""A tag among the frames, as where two MP3 files were joined, is no damage."""
_QUIET_PEAK = 0.05
_MAX_GAIN = 1000
_JITTER_SECONDS = 0.04
"""Time stamps stray this far with nothing lost."""
_MOST_SHARE, _MOST_SECONDS = 0.1, 1.0
"""A recording that has lost more than both is damaged."""


@dataclass(frozen=True)
class Decoded:
    samples: Samples
    dropouts: tuple[Span, ...]
    """Where the recorder lost sound. Silence stands there, so times stay true."""
    levels: Floats
    """Frames of `LEVEL_SECONDS` × channels, in decibels. Empty unless there are several."""


def cut_out(samples: Samples, spans: Iterable[Span], start: float) -> Samples:
    """Samples that begin `start` seconds into their file, without some stretches of that file."""
    kept = np.ones(len(samples), dtype=bool)
    for span in spans:
        first, last = (round(max(t - start, 0) * SAMPLE_RATE) for t in (span.start, span.end))
        kept[first:last] = False
    return samples if kept.all() else samples[kept]


def decode(path: Path, start: float = 0.0, end: float | None = None) -> Samples:
    """The sound of a file from `start` to `end`, turned up if it is very quiet."""
    return decode_clip(Clip(path, start, end)).samples


def decode_clip(clip: Clip) -> Decoded:
    path, start, end = clip.path, clip.start, clip.end
    expected = check_cut(clip, probe(path))
    with opened(path) as (container, stream):
        seek_to = math.floor(start) - _RUN_UP_SECONDS
        if seek_to > 0:
            container.seek(round((seek_to + origin(stream)) * av.time_base))
        frames = _frames(container.demux(stream))
        first = next(frames, None)
        if first is None:
            raise RecordingError("is empty: it has a header but no sound", path)
        begins = (first.time or 0.0) - origin(stream) if seek_to > 0 else 0.0
        skipped = max(round((start - begins) * SAMPLE_RATE), 0)
        seconds = (start + MAX_SECONDS if end is None else end) - begins
        dropouts = _Dropouts(path, origin(stream), expected)
        in_time = dropouts.filled(itertools.chain([first], frames))
        samples, levels = _mono(_first_seconds(in_time, seconds), clip.channel)
    stop = None if end is None else skipped + round(end * SAMPLE_RATE) - round(start * SAMPLE_RATE)
    samples = samples[skipped:stop]
    levels = levels[skipped // _LEVEL_FRAME :][: len(samples) // _LEVEL_FRAME]
    found = len(samples) / SAMPLE_RATE
    if found < 0.99 * expected - SLACK_SECONDS:
        raise RecordingError(f"is damaged: only {found:.1f} of {expected:.1f} s decode", path)
    if not found:  # A few samples are too few for the resampler's filter, and make no sound.
        return Decoded(np.zeros(math.ceil(expected * SAMPLE_RATE), np.float32), (), levels)
    if not np.isfinite(samples).all():
        raise RecordingError("is damaged: some of its samples are not numbers", path)
    return Decoded(_audible(samples), dropouts.within(start, start + found), levels)


def check_cut(clip: Clip, header: Header) -> float:
    """The seconds in a clip. One that lies outside its file, or is past the limit, raises."""
    end = header.seconds if clip.end is None else clip.end
    if not 0 <= clip.start < min(end, header.seconds) or end > header.seconds + _OVERSHOOT_SECONDS:
        to = "its end" if clip.end is None else f"{clip.end:g} s"
        raise RecordingError(
            f"lasts {header.seconds:.1f} s, so the cut from {clip.start:g} s to {to} "
            "lies outside it",
            clip.path,
        )
    seconds = min(end, header.seconds) - clip.start
    if seconds > MAX_SECONDS:
        raise RecordingError(
            f"lasts {seconds / 3600:.1f} hours, and the limit for a recording is "
            f"{MAX_SECONDS // 3600} hours: cut it with start and end in a manifest",
            clip.path,
        )
    return seconds


def _frames(packets: Iterable[av.Packet[av.AudioStream]]) -> Iterator[av.AudioFrame]:
    bad = 0
    for packet in packets:
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            bad += 1
            if bad > _STRAY_PACKETS:
                raise


def _first_seconds(frames: Iterable[av.AudioFrame], seconds: float) -> Iterator[av.AudioFrame]:
    for frame in frames:
        yield frame
        seconds -= frame.samples / frame.rate
        if seconds < -SLACK_SECONDS:
            return


def _mono(frames: Iterable[av.AudioFrame], channel: int | None) -> tuple[Samples, Floats]:
    """One `channel`, or else their mix, and the levels of all."""
    # Files that were joined end to end can change their format on the way.
    runs = itertools.groupby(frames, lambda f: (f.rate, f.format.name, f.layout.nb_channels))
    pieces: list[Samples] = []
    levels: list[Floats] = []
    counts: set[int] = set()
    with np.errstate(all="ignore"):  # Samples that are not numbers are reported afterwards.
        for _, run in runs:
            blocks = _resampled(run)
            counts |= {block.shape[1] for block in blocks}
            levels += (_levels(block) for block in blocks if block.shape[1] > 1)
            pieces += _mixed(blocks if channel is None else [x[:, channel:][:, :1] for x in blocks])
    has_levels = bool(levels) and len(counts) == 1
    return np.concatenate(pieces), np.concatenate(levels) if has_levels else np.empty(0)


def _levels(block: Samples) -> Floats:
    frames = block[: len(block) // _LEVEL_FRAME * _LEVEL_FRAME].reshape(
        -1, _LEVEL_FRAME, block.shape[1]
    )
    return np.asarray(
        10 * np.log10(np.einsum("ijk,ijk->ik", frames, frames) / _LEVEL_FRAME + 1e-10), float
    )


def _resampled(frames: Iterable[av.AudioFrame]) -> list[Samples]:
    """Blocks of about a second, each with a row a sample and a column a channel."""
    resampler = av.AudioResampler("flt", rate=SAMPLE_RATE, frame_size=SAMPLE_RATE)
    return [
        np.array(block.to_ndarray(), np.float32).reshape(block.samples, -1)
        for frame in itertools.chain(frames, [None])
        for block in resampler.resample(frame)
    ]


def _mixed(blocks: list[Samples]) -> list[Samples]:
    """The mean of the channels. A dead one does not count, and an inverted one is flipped."""
    if not blocks or blocks[0].shape[1] == 1:
        return [np.zeros(0, np.float32), *(block[:, 0] for block in blocks)]
    products = np.sum([block.T.astype(float) @ block for block in blocks], axis=0)
    energy = products.diagonal()
    loudest = energy.argmax()
    inverted = products[loudest] < -0.3 * np.sqrt(energy * energy[loudest])
    live = max(np.count_nonzero(energy > 0.01 * energy[loudest]), 1)
    weights = (np.where(inverted, -1, 1) / live).astype(np.float32)
    for index, block in enumerate(blocks):  # In place, so that a long file is not held twice.
        blocks[index] = block @ weights
    return blocks


def _audible(samples: Samples) -> Samples:
    # The peak is a high quantile, so that the click of a button does not count.
    peak = float(np.quantile(np.abs(samples), 0.999, overwrite_input=True))
    if 0 < peak < _QUIET_PEAK:
        samples *= min(_QUIET_PEAK / peak, _MAX_GAIN)
        samples.clip(-1, 1, out=samples)
    return samples


@dataclass
class _Dropouts:
    """Where a recorder lost sound, which shows as a jump in the time stamps."""

    path: Path
    origin: float
    """The time stamp of the file's first sample."""
    seconds: float
    """How long the recording should be."""
    _found: list[Span] = field(default_factory=list)
    _lost: float = 0.0

    def filled(self, frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        """The frames, with silence in each dropout."""
        due = None
        for frame in frames:
            due = frame.time if due is None else due
            if due is not None:
                if frame.time is not None and frame.time - due > _JITTER_SECONDS:
                    self._note(Span(due - self.origin, frame.time - self.origin))
                    yield _silence(frame, frame.time - due)
                    due = frame.time
                due += frame.samples / frame.rate
            yield frame

    def within(self, start: float, end: float) -> tuple[Span, ...]:
        parts = (
            Span(round(max(x.start, start), 3), round(min(x.end, end), 3)) for x in self._found
        )
        return tuple(part for part in parts if part.duration > 0)

    def _note(self, dropout: Span) -> None:
        self._found.append(dropout)
        self._lost += dropout.duration
        if self._lost > max(_MOST_SHARE * self.seconds, _MOST_SECONDS):
            raise RecordingError(
                f"is damaged: {self._lost:.1f} s of its sound are missing by {dropout.end:.1f} s",
                self.path,
            )


def _silence(like: av.AudioFrame, seconds: float) -> av.AudioFrame:
    frame = av.AudioFrame(like.format, like.layout, max(round(seconds * like.rate), 1))
    frame.rate, frame.time_base = like.rate, like.time_base
    for plane in frame.planes:
        plane.update((b"\x80" if like.format.bytes == 1 else b"\0") * plane.buffer_size)
    return frame
