"""What all encoders share: every window is encoded, and the real frames are averaged."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from pictale.errors import RecordingError
from pictale.runtime.devices import room

_GPU_GROUPS = 4
_UNUSED_PARTS = ("pooler", "masked_spec_embed", "decoder")


class Encoder(nn.Module, ABC):
    """Turns inputs of any length into one vector each."""

    frame_width: int
    group_length: int
    """Windows run together up to this total length. A GPU takes more of both lengths."""
    kept_length: int
    """Training keeps activations for this much of a batch, and recomputes those of the rest."""
    padding_allowed = 0.2
    spread = False

    @property
    def width(self) -> int:
        return self.frame_width * (2 if self.spread else 1)

    @abstractmethod
    def prepare(self, source: Any) -> NDArray[Any]:
        """The array that stands for `source`, with time along its first axis."""

    @abstractmethod
    def windows(self, prepared: Tensor) -> Sequence[Tensor]:
        """The pieces of one input, each short enough for the model."""

    @abstractmethod
    def encode(self, windows: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """The frames of padded windows, and which frames are real. `real` marks the input's."""

    def embed(self, source: Any) -> NDArray[Any]:
        # The cores are shared out by recording, which also keeps a result apart from their number.
        torch.set_num_threads(1)
        with torch.inference_mode():
            vector: Tensor = self([self.prepare(source)])[0]
        if not vector.isfinite().all():
            raise RecordingError("the encoder's output for it is not a number")
        return vector.cpu().numpy()

    def forward(self, inputs: Sequence[NDArray[Any]]) -> Tensor:
        device = next(self.parameters()).device
        owned = [
            (owner, window)
            for owner, prepared in enumerate(inputs)
            for window in self.windows(torch.tensor(prepared, device=device))
        ]
        by_owner: list[list[Tensor]] = [[] for _ in inputs]
        length = 0
        for group in self._similar(owned, device):
            owners, windows = zip(*group, strict=True)
            length += sum(map(len, windows))
            if torch.is_grad_enabled() and length > self.kept_length * room(device):
                totals = checkpoint(self._totals, *windows, use_reentrant=False)
            else:
                totals = self._totals(*windows)
            for owner, row in zip(owners, totals, strict=True):
                by_owner[owner].append(row)
        sums = torch.stack([torch.stack(rows).sum(dim=0) for rows in by_owner])
        mean, mean_square = (sums[:, :-1] / sums[:, -1:]).chunk(2, dim=1)
        if not self.spread:
            return mean
        return torch.cat([mean, (mean_square - mean**2).clamp(min=1e-8).sqrt()], dim=1)

    def _totals(self, *windows: Tensor) -> Tensor:
        """For each window: the sum of its real frames, that of their squares, and their count."""
        padded = pad_sequence(list(windows), batch_first=True)
        lengths = torch.tensor([len(window) for window in windows], device=padded.device)
        real = torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]
        frames, real = self.encode(padded, real)
        weights = real[..., None].float()
        frames = frames.float() * weights
        return torch.cat([each.sum(dim=1) for each in (frames, frames**2, weights)], dim=1)

    def _similar(
        self, owned: list[tuple[int, Tensor]], device: torch.device
    ) -> Iterator[list[tuple[int, Tensor]]]:
        """Groups of windows of similar length, so that little time goes on padding."""
        # A GPU loses less on padding than on starting another group.
        factor = _GPU_GROUPS if device.type == "cuda" else 1
        limit, padding = self.group_length * room(device) * factor, self.padding_allowed * factor
        group: list[tuple[int, Tensor]] = []
        for owner, window in sorted(owned, key=lambda pair: -len(pair[1])):
            longest = len(group[0][1]) if group else 0
            is_full = (len(group) + 1) * longest > limit
            if is_full or len(window) < longest * (1 - padding):
                yield group
                group = []
            group.append((owner, window))
        yield group


def evenly(sequence: Tensor, longest: int) -> tuple[Tensor, ...]:
    """`sequence` in as few equal pieces as fit within `longest`, so that none is a stub."""
    return sequence.tensor_split(-(-len(sequence) // longest))


def load_transformer(folder: Path, kind: str = "AutoModel") -> Any:
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model, loading = getattr(transformers, kind).from_pretrained(
        folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
    )
    # transformers fills in whatever the files lack with random numbers.
    if missing := sorted(x for x in loading["missing_keys"] if not x.startswith(_UNUSED_PARTS)):
        raise ValueError(f"its files lack {len(missing)} of its weights, such as {missing[0]}")
    return model


def depth(layer: int, count: int) -> int:
    """How many of `count` layers run before `layer` is read. Layer -1 is the last."""
    if not 1 <= abs(layer) <= count:
        raise ValueError(f"it has layers 1 to {count}, and the recipe asks for layer {layer}")
    return layer if layer > 0 else count + 1 + layer
