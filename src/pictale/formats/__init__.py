"""Transcript files, in and out."""

from pictale.formats.chat import Session
from pictale.formats.files import ENDINGS, FORMATS, read_session, read_transcript, render_transcript

__all__ = ["ENDINGS", "FORMATS", "Session", "read_session", "read_transcript", "render_transcript"]
