"""Sets PyTorch up for the device that the user asked for."""

import torch

from pictale.errors import InputError


def torch_device(wanted: str, threads: int = 1) -> torch.device:
    """The device for `auto`, `cpu` or `cuda`. The calling thread gets `threads` of the cores."""
    torch.set_num_threads(threads)
    if wanted == "cpu" or not torch.cuda.is_available():
        if wanted == "cuda":
            raise InputError("--device is cuda, but PyTorch finds no CUDA GPU: use --device cpu")
        return torch.device("cpu")
    # cuDNN's attention plans anew for each length of input, which takes longer than the work.
    torch.backends.cuda.enable_cudnn_sdp(False)
    # Otherwise its convolutions keep fewer digits than the CPU's.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")


def room(device: torch.device) -> int:
    """How many times as much input as a laptop's CPU this device can take at once."""
    if device.type != "cuda":
        return 1
    return max(int(torch.cuda.get_device_properties(device).total_memory) // 2**32, 1)
