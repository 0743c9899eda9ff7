"""Turns anything that FFmpeg decodes into 16 kHz mono samples."""

from pictale.audio.container import ENDINGS, Header, probe
from pictale.audio.decoding import MAX_SECONDS, SAMPLE_RATE, Samples, decode

__all__ = ["ENDINGS", "MAX_SECONDS", "SAMPLE_RATE", "Header", "Samples", "decode", "probe"]
