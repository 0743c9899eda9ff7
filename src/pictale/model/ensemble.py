"""A member of a model's ensemble: a network, with the encoders that it fine-tunes, if any."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from pictale.arrays import Floats
from pictale.extractors.dataset import Features
from pictale.extractors.encoders import EncoderSpec
from pictale.extractors.protocol import Feature
from pictale.model.network import Network
from pictale.recipe import NetworkSettings

Shape = Mapping[str, int | tuple[EncoderSpec, ...]]
"""For each expert, the length of its vectors, or else the encoders that make them."""


def shape_of(features: Features) -> Shape:
    """The shape that suits these features. An expert with no input at all gets no head."""
    shape: dict[str, int | tuple[EncoderSpec, ...]] = {}
    for name, inputs in features.by_expert.items():
        if given := [each for each in inputs if each]:
            specs = {each.encoder for each in given if each.encoder}
            in_order = sorted(specs, key=lambda spec: spec.model.revision)
            shape[name] = tuple(in_order) or len(given[0].values)
    return shape


class Minibatch(NamedTuple):
    vectors: dict[str, Tensor]
    present: dict[str, Tensor]

    def arrays(self) -> dict[str, Floats]:
        return {name: each.cpu().numpy() for name, each in self.vectors.items()}


class LogOdds(NamedTuple):
    """A row for each recording, with NaN for an abstention."""

    factors: Floats
    """A column for each factor of the product."""
    alone: Floats
    """A column for each expert: what the network says when all the others abstain."""


class EnsembleMember(nn.Module):
    def __init__(self, shape: Shape, settings: NetworkSettings, seed: int) -> None:
        super().__init__()
        self.shape = dict(shape)
        self.specs = [spec for part in shape.values() if not isinstance(part, int) for spec in part]
        self.encoders = nn.ModuleList(spec.build() for spec in self.specs)
        self.widths = {
            name: part if isinstance(part, int) else max(self._encoder(s).width for s in part)
            for name, part in shape.items()
        }
        tuned = [name for name, part in shape.items() if not isinstance(part, int)]
        self.network = Network(self.widths, settings, seed, tuned)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def reader(self, features: Features) -> Callable[[Tensor], Minibatch]:
        """A function from row numbers to what the network reads of those rows."""
        inputs = {name: self._usable(features, name) for name in self.shape}
        present = {
            name: torch.tensor([each is not None for each in column], device=self.device)
            for name, column in inputs.items()
        }
        stacked = {
            name: self._stack(inputs[name], part)
            for name, part in self.shape.items()
            if isinstance(part, int)
        }

        def read(rows: Tensor) -> Minibatch:
            vectors = {
                name: stacked[name][rows]
                if name in stacked
                else self._encode([column[row] for row in rows.tolist()], self.widths[name])
                for name, column in inputs.items()
            }
            return Minibatch(vectors, {name: mask[rows] for name, mask in present.items()})

        return read

    @torch.no_grad()
    def read_all(self, features: Features, batch_size: int) -> Minibatch:
        """What the network reads of every recording."""
        batches = torch.split(torch.arange(len(features), device=self.device), batch_size)
        fields = zip(*map(self.reader(features), batches), strict=True)
        return Minibatch(
            *({name: torch.cat([part[name] for part in f]) for name in self.shape} for f in fields)
        )

    @torch.no_grad()
    def log_odds(self, batch: Minibatch) -> LogOdds:
        return LogOdds(*(part.double().cpu().numpy() for part in self.network.log_odds(*batch)))

    def _encoder(self, spec: EncoderSpec) -> Any:
        return self.encoders[self.specs.index(spec)]

    def _usable(self, features: Features, name: str) -> list[Feature | None]:
        """The expert's inputs. It abstains on a language whose encoder it never trained."""
        known = (None, *self.specs)
        return [
            each if each and each.encoder in known else None for each in features.by_expert[name]
        ]

    def _stack(self, inputs: Sequence[Feature | None], width: int) -> Tensor:
        rows = [each.values if each else np.zeros(width) for each in inputs]
        return torch.from_numpy(np.array(rows, dtype=np.float32)).to(self.device)

    def _encode(self, inputs: Sequence[Feature | None], width: int) -> Tensor:
        vectors = {id(None): torch.zeros(width, device=self.device)}
        for spec in self.specs:
            # Recordings of one picture share its input, which is thus encoded once a batch.
            distinct = {id(each): each.values for each in inputs if each and each.encoder == spec}
            if distinct:
                with torch.autocast(self.device.type, torch.bfloat16, self._mixes_precision()):
                    encoded = self._encoder(spec)(list(distinct.values()))
                vectors |= zip(distinct, pad(encoded, (0, width - encoded.shape[1])), strict=True)
        return torch.stack([vectors[id(each)] for each in inputs])

    def _mixes_precision(self) -> bool:
        """Where the hardware has bfloat16. On a CPU only to train, so that all predict alike."""
        if self.device.type == "cuda":
            return bool(torch.cuda.is_bf16_supported(False))
        return self.training and bool(torch.cpu._is_avx512_bf16_supported())
