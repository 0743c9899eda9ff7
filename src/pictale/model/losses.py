"""The paper's losses: Eq. 1 and Eq. 5."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn.functional import nll_loss, normalize

from pictale.model.network import product_of_experts
from pictale.recipe import LossSettings


def classification_loss(
    factors: Tensor, positive: Tensor, weights: Tensor, settings: LossSettings
) -> Tensor:
    """The cross-entropy of the product and, by `settings.alone`, that of each factor by itself.

    Under the first only, an expert stops learning once the others fit the training people.
    """

    def cross_entropy(log_probabilities: Tensor) -> Tensor:
        return (nll_loss(log_probabilities, positive.long(), reduction="none") * weights).mean()

    together = cross_entropy(product_of_experts(factors))
    alone = sum(map(cross_entropy, factors.unbind(dim=1)))
    return (1 - settings.alone) * together + settings.alone * alone


def contrastive_loss(hidden: Tensor, pictures: Tensor, settings: LossSettings) -> Tensor:
    """Eq. 1, as a mean over the anchors that have both a positive and a negative.

    A row whose picture is -1 takes no part.
    """
    known = pictures >= 0
    unit, pictures = normalize(hidden[known].float()), pictures[known]
    others = ~torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    negative = pictures[:, None] != pictures
    positive = others & ~negative
    anchors = positive.any(dim=1) & negative.any(dim=1)
    if not anchors.any():
        return unit.new_zeros(())
    similarity = unit[anchors] @ unit.T / settings.temperature
    rivals = negative if settings.denominator == "negatives" else others
    push = similarity.masked_fill(~rivals[anchors], -torch.inf).logsumexp(dim=1)
    pull = (similarity * positive[anchors]).sum(dim=1) / positive[anchors].sum(dim=1)
    return (push - pull).mean()


def total_loss(
    classification: Tensor, described: Iterable[tuple[Tensor, Tensor]], settings: LossSettings
) -> Tensor:
    """Eq. 5. `described` holds the hidden layer and pictures of each expert that takes Eq. 1."""
    if settings.contrastive_weight == 0:
        return classification
    contrast = sum(contrastive_loss(hidden, pictures, settings) for hidden, pictures in described)
    return classification + settings.contrastive_weight * contrast
