"""Turns anything that FFmpeg decodes into 16 kHz mono samples."""

from pictale.audio.container import ENDINGS, Header, probe
from pictale.audio.decoding import (
    MAX_SECONDS,
    SAMPLE_RATE,
    Samples,
    check_cut,
    decode,
    decode_with_dropouts,
    load,
)

__all__ = [
    "ENDINGS",
    "MAX_SECONDS",
    "SAMPLE_RATE",
    "Header",
    "Samples",
    "check_cut",
    "decode",
    "decode_with_dropouts",
    "load",
    "probe",
]
