"""Writes sound files in any format, for the tests of whatever reads them."""

import av
import numpy as np

RATE = 16_000
_CODECS = {
    ".wav": "pcm_s16le",
    ".aiff": "pcm_s16be",
    ".flac": "flac",
    ".mp3": "libmp3lame",
    ".m4a": "aac",
    ".aac": "aac",
    ".mp4": "aac",
    ".ogg": "libopus",
    ".webm": "libopus",
    ".mkv": "libopus",
}


def tone(seconds=1.0, hertz=220.0, level=0.3):
    return level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


def write(path, samples, rate=RATE, codec=None, video_seconds=0, options=None, bit_rate=None):
    """Save 16 kHz samples, with a column a channel if there are two, as `path`'s ending says."""
    path.parent.mkdir(parents=True, exist_ok=True)
    channels = np.ascontiguousarray(np.atleast_2d(np.transpose(samples)), dtype=np.float32)
    layout = "mono" if len(channels) == 1 else "stereo"
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec or _CODECS[path.suffix], rate=rate, layout=layout)
        stream.codec_context.bit_rate = bit_rate or 64_000
        if video_seconds:
            _add_video(container, video_seconds)
        for first in range(0, channels.shape[1], RATE):
            block = np.ascontiguousarray(channels[:, first : first + RATE])
            frame = av.AudioFrame.from_ndarray(block, "fltp", layout)
            frame.rate, frame.pts = RATE, first
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def with_dropout(path, start, seconds):
    """A copy whose recorder lost some packets, and went on with the right time stamps."""
    copy = path.with_stem("dropout")
    with av.open(str(path)) as source, av.open(str(copy), "w") as target:
        stream = target.add_stream_from_template(source.streams.audio[0])
        for packet in source.demux():
            if packet.size and not start <= packet.pts * packet.time_base < start + seconds:
                packet.stream = stream
                target.mux(packet)
    return copy


def _add_video(container, seconds):
    video = container.add_stream("mpeg4", rate=2, width=32, height=32)
    for _ in range(2 * seconds):
        black = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
        container.mux(video.encode(black))
    container.mux(video.encode(None))
