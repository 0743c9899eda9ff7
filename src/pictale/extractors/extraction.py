"""Turns a view into an expert's input, once."""

import sys

import numpy as np

from pictale.cache import Arrays, Cache
from pictale.extractors import acoustic
from pictale.extractors.inputs import Input
from pictale.extractors.views import View

VERSION = (1, acoustic.VERSION)
"""Raise it whenever the same view would give other numbers. Caches and saved models check it."""


def extract(view: View, *, fine_tune: bool, cache: Cache, device: str) -> Input | None:
    """The input that `view` gives, or None if there is nothing in it."""
    pending = view.encoder if fine_tune else None

    def compute() -> Arrays:
        source = view.read()
        if source is None:
            return {}
        if pending:
            source = Input(pending.prepare(source))
        elif view.encoder:
            source = Input(view.encoder.embed(source, device))
        if not source.words and np.isnan(source.values).all():
            return {}
        words = np.frombuffer(" ".join(source.words).encode(), dtype=np.uint8)
        return {"values": source.values, "words": words}

    stored = cache.arrays("features", (VERSION, type(view).__name__, view, bool(pending)), compute)
    if not stored:
        return None
    words = map(sys.intern, stored["words"].tobytes().decode().split())
    return Input(stored["values"], tuple(words), pending)
