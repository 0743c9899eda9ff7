"""Measures of pauses, timing and words that a clinician can read."""

from pictale.extractors.markers.catalogue import CONTENT_MARKER, MARKERS, Marker, measure
from pictale.extractors.markers.segmentation import tokens
from pictale.extractors.markers.wording import content_words

__all__ = ["CONTENT_MARKER", "MARKERS", "Marker", "content_words", "measure", "tokens"]
