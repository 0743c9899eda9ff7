"""Opens a sound file, and tells from its two ends what it holds and whether it is whole."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer

from pictale.audio.endings import breaks_off
from pictale.errors import RecordingError

ENDINGS = frozenset(
    f".{ending}"
    for kind in (
        "wav w64 flac aif aiff aifc au caf sph ape wv dsf",
        "mp3 mp2 m4a aac ogg oga opus wma amr mpc mka ac3 dss 3ga qta m4b awb",
        "mp4 m4v mov mkv webm avi wmv mpg mpeg mts 3gp 3gpp 3g2 flv",
    )
    for ending in kind.split()
)
"""The files that count as sound in a folder. A file that is named outright may end in anything."""

# With no protocol allowed, a playlist can reach neither the network nor another file.
_THIS_FILE_ONLY = {"protocol_whitelist": "none"}
# Most of the work of opening a WAV file is the search for another format in disguise.
_WAV = _THIS_FILE_ONLY | {"max_probe_packets": "4"}
_LENGTH_IS_GUESSED = {"mp3", "aac", "amr", "ac3", "mpeg", "mpegts"}
"""Bare streams, whose length FFmpeg estimates from the bit rate."""
_TAIL_SECONDS = 2
SLACK_SECONDS = 0.25
"""Encoders pad and trim, so the length in a header is true only to about this much."""


@dataclass(frozen=True)
class Header:
    """What a sound file holds."""

    seconds: float
    sample_rate: int
    channels: int
    codec: str


def probe(path: Path) -> Header:
    """Describe a file without decoding it. One that is unreadable or cut short raises."""
    with opened(path) as (container, stream):
        promised = (container.duration or 0) / av.time_base
        guessed = container.format.name in _LENGTH_IS_GUESSED
        tail = max(promised - _TAIL_SECONDS, 0)
        seconds, longest = _ends(container, stream, tail)
        codec = stream.codec_context.codec.canonical_name
        rate, channels = stream.codec_context.sample_rate, stream.codec_context.channels
    if tail and not seconds:
        with opened(path) as (container, stream):
            seconds, longest = _ends(container, stream, 0)
    if breaks_off(path) or (not guessed and longest < promised - SLACK_SECONDS):
        raise RecordingError(f"is truncated: it breaks off after {seconds:.1f} s", path)
    if not seconds:
        raise RecordingError("is empty: it has a header but no sound", path)
    return Header(seconds, rate, channels, codec)


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, av.AudioStream]]:
    """A file and its first sound track. Whatever goes wrong with them is a `RecordingError`."""
    try:
        if not path.is_file():
            raise RecordingError("is not a file" if path.exists() else "does not exist", path)
        if not path.stat().st_size:
            raise RecordingError("is empty", path)
        options = _WAV if path.suffix.lower() == ".wav" else _THIS_FILE_ONLY
        with (
            _File(path) as file,
            av.open(file, "r", container_options=options) as box,
        ):
            if not box.streams.audio:
                raise RecordingError("has no audio stream", path)
            if box.streams.audio[0].codec_context is None:
                raise RecordingError("is in an encoding that FFmpeg cannot decode", path)
            yield box, box.streams.audio[0]
    except av.FFmpegError as error:
        reason = f"is not audio, or is truncated or damaged (FFmpeg: {error.strerror})"
        raise RecordingError(reason, path) from None
    except OSError as error:
        raise RecordingError(f"cannot be read: {error.strerror}", path) from None


def usual_ending(path: Path) -> str:
    """One of `ENDINGS` for a file, by its content. FFmpeg goes by that too."""
    with opened(path) as (container, _):
        names = [f".{name}" for name in container.format.name.split(",")]
    return next((x for x in (".m4a", *names) if x in names and x in ENDINGS), ".mka")


def origin(stream: av.AudioStream) -> float:
    """The time stamp of the first sample, from which all our times count."""
    return float((stream.start_time or 0) * (stream.time_base or 0))


class _File(io.FileIO):
    """FFmpeg tries impossible places in a damaged file, and expects -1 rather than an exception."""

    def seek(self, offset: int, whence: int = 0, /) -> int:
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


def _ends(container: InputContainer, stream: av.AudioStream, after: float) -> tuple[float, float]:
    """Where the sound ends, and where the longest track does. Both are 0 if `after` is too late."""
    sound = longest = 0.0
    with suppress(av.FFmpegError):
        if after:
            container.seek(round(after * av.time_base))
        for packet in container.demux():
            if packet.pts is not None:
                end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                longest = max(longest, end)
                if packet.stream_index == stream.index:
                    sound = max(sound, end - origin(stream))
    return sound, longest
