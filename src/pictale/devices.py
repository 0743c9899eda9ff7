"""Sets PyTorch up for the device that the user asked for."""

import torch

from pictale.errors import InputError


def torch_device(wanted: str, threads: int = 1) -> torch.device:
    """The device for `auto`, `cpu` or `cuda`. The calling thread gets `threads` of the cores."""
    torch.set_num_threads(threads)
    has_cuda = wanted != "cpu" and torch.cuda.is_available()
    if wanted == "cuda" and not has_cuda:
        raise InputError("--device is cuda, but PyTorch finds no CUDA GPU: use --device cpu")
    return torch.device("cuda" if has_cuda else "cpu")
