"""Hands the memory that Whisper has freed back to the system."""

import ctypes
import platform


def trim() -> None:
    """glibc would keep gigabytes of it, in pieces too small for a long recording's samples."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
