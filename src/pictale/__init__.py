"""Detects mild cognitive impairment from spoken picture descriptions, for research alone."""

import lazy_loader

# The names in `__init__.pyi` are imported on first use, so that importing pictale is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
