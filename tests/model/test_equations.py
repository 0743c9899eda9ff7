"""The paper's equations, against values worked out on paper."""

from math import e, exp, log, tanh

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pictale import recipe
from pictale.model.losses import classification_loss, contrastive_loss, total_loss
from pictale.model.network import Network, product_of_experts

# After normalising: east, east, north, west. The first two describe one picture.
HIDDEN = torch.tensor([[2.0, 0], [5, 0], [0, 3], [-1, 0]])
PICTURES = torch.tensor([0, 0, 1, 1])
# With τ = 1, each anchor gives log Σ exp(h·n) − h·p.
EQUATION_1 = (2 * (log(1 + 1 / e) - 1) + log(2) + log(2 / e)) / 4


def loss(**settings):
    return recipe.LossSettings(**{"temperature": 1, **settings})


def test_equation_1_as_printed_can_go_below_zero():
    assert contrastive_loss(HIDDEN, PICTURES, loss()).item() == pytest.approx(EQUATION_1)
    assert EQUATION_1 < 0


def test_equation_1_in_khoslas_form():
    expected = (2 * (log(e + 1 + 1 / e) - 1) + log(3) + log(2 / e + 1)) / 4
    assert contrastive_loss(HIDDEN, PICTURES, loss(denominator="all")).item() == pytest.approx(
        expected
    )


@given(st.lists(st.integers(-1, 2), min_size=1, max_size=9), st.integers(0, 99))
def test_equation_1_equals_its_sums_written_out(pictures, seed):
    hidden = torch.randn(len(pictures), 3, generator=torch.Generator().manual_seed(seed))
    unit = hidden / hidden.norm(dim=1, keepdim=True)
    terms = []
    for k, own in enumerate(pictures):
        closeness = [exp(float(unit[k] @ other) / 0.07) for other in unit]
        positives = [closeness[p] for p, x in enumerate(pictures) if x == own >= 0 and p != k]
        negatives = [closeness[n] for n, x in enumerate(pictures) if 0 <= x != own]
        if positives and negatives:
            terms.append(-sum(log(p / sum(negatives)) for p in positives) / len(positives))
    ours = contrastive_loss(hidden, torch.tensor(pictures), loss(temperature=0.07))
    assert ours.item() == pytest.approx(sum(terms) / max(len(terms), 1), abs=1e-4)


def one_unit_network(fusion):
    """Speech's hidden unit reads x + 2y, text's 3z, and every head gives the logits 0 and h."""
    network = Network(
        {"speech": 2, "text": 1}, recipe.NetworkSettings(fusion=fusion, hidden=1, scaled=False), 0
    )
    network.first[0].weight.data = torch.tensor([[1.0, 2.0]])
    network.first[1].weight.data = torch.tensor([[3.0]])
    for layer in network.last:
        layer.weight.data = torch.tensor([[0.0], [1.0]])
    return network


def probability(fusion, has_text=True):
    vectors = {"speech": torch.tensor([[0.1, 0.2]]), "text": torch.tensor([[-0.4]])}
    present = {"speech": torch.tensor([True]), "text": torch.tensor([has_text])}
    factors = one_unit_network(fusion)(vectors, present).factors
    return product_of_experts(factors).exp()[0, 1].item()


def sigmoid(x):
    return 1 / (1 + exp(-x))


def test_equation_2_is_one_head_on_the_concatenation():
    assert probability("concat") == pytest.approx(sigmoid(tanh(1 * 0.1 + 2 * 0.2 + 3 * -0.4)))


def test_equations_3_and_4_multiply_the_experts_own_heads():
    speech, text = sigmoid(tanh(0.5)), sigmoid(tanh(-1.2))
    assert probability("product") == pytest.approx(
        speech * text / (speech * text + (1 - speech) * (1 - text))
    )


def test_both_fusions_add_the_joint_head_as_one_more_factor():
    assert probability("both") == pytest.approx(sigmoid(tanh(0.5) + tanh(-1.2) + tanh(-0.7)))


@pytest.mark.parametrize("fusion", ["product", "concat"])
def test_an_expert_that_abstains_changes_nothing(fusion):
    assert probability(fusion, has_text=False) == pytest.approx(sigmoid(tanh(0.5)))


def test_equation_4_on_three_opinions():
    opinions = torch.tensor([[[0.2, 0.8], [0.4, 0.6], [0.5, 0.5]]]).log()
    assert product_of_experts(opinions).exp()[0].tolist() == pytest.approx([1 / 7, 6 / 7])


# Two recordings, a patient's and a control's. The products give them 6/7 and 1/2 of being patients.
FACTORS = torch.tensor([[[0.2, 0.8], [0.4, 0.6]], [[0.9, 0.1], [0.1, 0.9]]]).log()
LABELS = torch.tensor([True, False]), torch.ones(2)
CROSS_ENTROPY = -(log(6 / 7) + log(1 / 2)) / 2


def test_equation_5_adds_lambda_times_equation_1():
    settings = loss(contrastive_weight=3, alone=0)
    total = total_loss(
        classification_loss(FACTORS, *LABELS, settings), [(HIDDEN, PICTURES)], settings
    )
    assert total.item() == pytest.approx(CROSS_ENTROPY + 3 * EQUATION_1)


def test_each_experts_own_cross_entropy_can_share_the_loss():
    own = -(log(0.8) + log(0.6) + log(0.9) + log(0.1)) / 2
    shared = classification_loss(FACTORS, *LABELS, loss(alone=0.25))
    assert shared.item() == pytest.approx(0.75 * CROSS_ENTROPY + 0.25 * own)
