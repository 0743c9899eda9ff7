"""Finds speech, tells speakers apart and recognises words."""
