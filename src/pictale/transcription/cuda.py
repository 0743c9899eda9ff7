"""Decides whether Whisper runs on a GPU, before a missing library can end the process."""

import ctypes
import site
import sys
from pathlib import Path

from pictale.errors import InputError

_DRIVER, _CUBLAS = (
    ("nvcuda.dll", "cublas64_12.dll")
    if sys.platform == "win32"
    else ("libcuda.so.1", "libcublas.so.12")
)
_NO_CUBLAS = (
    f"Whisper needs {_CUBLAS} (CUDA 12's cuBLAS) to run on the GPU, and it was not found. "
    "`pip install nvidia-cublas-cu12` brings it."
)


def is_chosen(device: str) -> bool:
    """Whether `auto`, `cpu` or `cuda` comes to CUDA on this machine."""
    if device == "cpu":
        return False
    has_gpu = _has_gpu()
    if has_gpu and _load_cublas():
        return True
    if device == "cuda":
        cause = _NO_CUBLAS if has_gpu else "No CUDA GPU was found."
        raise InputError(f"--device is cuda. {cause} Use --device cpu to do without.")
    return False


def why_unused(device: str) -> str | None:
    """What to tell the user if `auto` passes over a GPU."""
    is_passed_over = device == "auto" and _has_gpu() and not _load_cublas()
    return f"{_NO_CUBLAS} Transcribing on the CPU." if is_passed_over else None


def _has_gpu() -> bool:
    driver, count = _library(_DRIVER), ctypes.c_int()
    if driver is None or driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
        return False
    return count.value > 0


def _load_cublas() -> bool:
    # The loader does not search pip's folders. Once the library is loaded, CTranslate2 finds it.
    folders = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    from_pip = [str(file) for each in folders for file in each.glob(f"nvidia/cublas/*/{_CUBLAS}")]
    return any(map(_library, [*from_pip, _CUBLAS]))


def _library(name: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(name)
    except OSError:
        return None
