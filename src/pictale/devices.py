"""Sets PyTorch up for the device that the user asked for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from pictale.errors import InputError

# cuBLAS reads this when it starts, and cannot be `repeatable` without it.
os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")


def torch_device(wanted: str, threads: int = 1) -> torch.device:
    """The device for `auto`, `cpu` or `cuda`. The calling thread gets `threads` of the cores."""
    torch.set_num_threads(threads)
    if wanted == "cpu" or not torch.cuda.is_available():
        if wanted == "cuda":
            raise InputError("--device is cuda, but PyTorch finds no CUDA GPU: use --device cpu")
        return torch.device("cpu")
    # cuDNN plans anew for each length of input, which takes longer than the work. Its float32
    # also has fewer digits than the CPU's.
    torch.backends.cudnn.enabled = False
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda")


def room(device: torch.device) -> int:
    """How many times as much input as a laptop's CPU this device can take at once."""
    if device.type != "cuda":
        return 1
    return max(int(torch.cuda.get_device_properties(device).total_memory) // 2**32, 1)


@contextmanager
def repeatable() -> Iterator[None]:
    """Makes a GPU add up gradients in one order, so that the same seed gives the same weights."""
    before = torch.are_deterministic_algorithms_enabled()
    torch.use_deterministic_algorithms(True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before)
