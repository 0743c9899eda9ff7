"""The one training loop, for every recipe."""

from collections.abc import Callable

import numpy as np
import torch

from pictale.extractors.dataset import Features
from pictale.model.ensemble import EnsembleMember, Shape
from pictale.model.losses import classification_loss, total_loss
from pictale.model.targets import Targets
from pictale.recipe import Recipe


def train_member(
    shape: Shape,
    features: Features,
    targets: Targets,
    recipe: Recipe,
    seed: int,
    device: torch.device,
    on_step: Callable[[], None],
) -> EnsembleMember:
    """An ensemble member trained from the pretrained weights, as it stands after the last epoch."""
    member = EnsembleMember(shape, recipe.network, seed).to(device).train()
    read = member.reader(features)
    balanced = targets.balanced_weights() if recipe.loss.balance else np.ones(len(targets))
    weights = torch.tensor(balanced, dtype=torch.float32, device=device)
    positive = torch.tensor(targets.positive, device=device)
    pictures = torch.tensor(targets.picture, device=device)
    settings, contrasted = recipe.training, features.contrasted
    optimiser = torch.optim.Adam(
        member.parameters(),
        settings.learning_rate,
        eps=settings.epsilon,
        weight_decay=settings.weight_decay,
        fused=True,
    )
    shuffler = torch.Generator().manual_seed(seed)
    if member.specs:
        torch.manual_seed(seed)  # For the encoders' dropout.
    for _ in range(settings.epochs):
        order = torch.randperm(len(targets), generator=shuffler).to(device)
        for rows in order.tensor_split(settings.steps_per_epoch(len(targets))):
            batch = read(rows)
            opinions = member.network(batch.vectors, batch.present)
            classification = classification_loss(
                opinions.factors, positive[rows], weights[rows], recipe.loss
            )
            described = [
                (opinions.hidden[name], pictures[rows].where(batch.present[name], -1))
                for name in contrasted
            ]
            total_loss(classification, described, recipe.loss).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            optimiser.zero_grad()
            on_step()
    return member.eval()
