"""Transcript files, in and out."""

from pictale.formats.chat import Session
from pictale.formats.files import (
    ENDINGS,
    FORMATS,
    is_transcript,
    read_session,
    read_transcript,
    render_transcript,
)

__all__ = [
    "ENDINGS",
    "FORMATS",
    "Session",
    "is_transcript",
    "read_session",
    "read_transcript",
    "render_transcript",
]
