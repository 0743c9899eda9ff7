"""A head for each expert (Eq. 3), joined by concatenation (Eq. 2) or as a product (Eq. 4)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, log_softmax

from pictale.recipe import JOINT, NetworkSettings


@dataclass(frozen=True)
class Opinions:
    """What the network makes of a batch."""

    factors: Tensor
    """The class log-probabilities that the product multiplies: recordings × factors × 2."""
    hidden: dict[str, Tensor]
    """Each expert's hidden layer, which is zero where it abstains."""


class Layer(nn.Module):
    """A linear layer that draws its weights from a given generator, since folds share a process."""

    def __init__(self, weight: Tensor, input_length: float = 1.0) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(weight), nn.Parameter(torch.zeros(len(weight)))
        self.input_length = input_length

    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight) / self.input_length + self.bias


class Network(nn.Module):
    """Every head has one hidden layer.

    The first layer of Eq. 2's head, on the concatenated vectors, is the sum of a block for each
    expert. Those blocks are the experts' own first layers, so Eq. 1 shapes either kind of head.
    """

    def __init__(
        self,
        widths: Mapping[str, int],
        settings: NetworkSettings,
        seed: int,
        tuned: Collection[str] = (),
    ) -> None:
        """`tuned` names the experts whose encoders are trained.

        They learn from Eq. 1 alone unless the output weights, through which the labels reach them,
        start large: that is the `gain`. The other experts' inputs are divided by it.
        """
        super().__init__()
        generator = torch.Generator().manual_seed(seed)

        def weights(inputs: int, outputs: int, small: float) -> Tensor:
            noise = torch.randn(outputs, inputs, generator=generator)
            # Weights that start near zero leave no noise for a small study to unlearn.
            return (
                small * noise if settings.scaled else noise / (3 * inputs) ** 0.5
            )  # As nn.Linear.

        def first(name: str, width: int) -> Layer:
            # Inputs of about unit length let one learning rate suit 20 measures as it does 800.
            length = width**0.5 if settings.scaled else 1.0
            return Layer(
                weights(width, settings.hidden, 0.05),
                length * (1 if name in tuned else settings.gain),
            )

        self.experts = tuple(widths)
        factors = {"product": self.experts, "concat": (JOINT,), "both": (*self.experts, JOINT)}
        self.factors: tuple[str, ...] = factors[settings.fusion]
        self.first = nn.ModuleList(first(name, width) for name, width in widths.items())
        self.last = nn.ModuleList(
            Layer(settings.gain * weights(settings.hidden, 2, 0.1)) for _ in self.factors
        )

    def forward(self, vectors: Mapping[str, Tensor], present: Mapping[str, Tensor]) -> Opinions:
        blocks = {
            name: layer(vectors[name]) * present[name][:, None]
            for name, layer in zip(self.experts, self.first, strict=True)
        }
        hidden = {name: torch.tanh(block) for name, block in blocks.items()}
        logits = [
            layer(torch.stack([*blocks.values()]).sum(dim=0).tanh())
            if name == JOINT
            else layer(hidden[name]) * present[name][:, None]  # Zeros are a uniform opinion.
            for name, layer in zip(self.factors, self.last, strict=True)
        ]
        return Opinions(log_softmax(torch.stack(logits, dim=1), dim=-1), hidden)

    def log_odds(
        self, vectors: Mapping[str, Tensor], present: Mapping[str, Tensor]
    ) -> tuple[Tensor, Tensor]:
        """Of each factor, and of each expert when the others abstain. An abstention is NaN."""

        def factors_given(experts: Collection[str]) -> Tensor:
            counted = {name: mask & (name in experts) for name, mask in present.items()}
            return torch.diff(self(vectors, counted).factors).squeeze(-1)

        speaking = torch.stack([present[name] for name in self.experts], dim=1)
        by_factor = {JOINT: speaking.any(dim=1), **dict(zip(self.experts, speaking.T, strict=True))}
        counted = torch.stack([by_factor[name] for name in self.factors], dim=1)
        alone = torch.stack([factors_given([name]).sum(dim=1) for name in self.experts], dim=1)
        factors = factors_given(self.experts)
        return factors.where(counted, torch.nan), alone.where(speaking, torch.nan)


def product_of_experts(factors: Tensor) -> Tensor:
    """Eq. 4, normalised."""
    return log_softmax(factors.sum(dim=1), dim=-1)
