"""Detects mild cognitive impairment from spoken picture descriptions, for research alone."""

import os

import lazy_loader

# These libraries would report to their makers. Each reads its switch once, when it is imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# The names in `__init__.pyi` are imported on first use, so that importing pictale is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
