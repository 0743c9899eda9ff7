"""The one test of whether something other than speech is linked to the label."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pictale import audio
from pictale.arrays import Floats, Mask
from pictale.records import Problem, Recording

_AT_ONCE, _SURE_HITS = 1000, 200
_EQUIPMENT_LEVEL, _FEWEST_IN_A_PERFECT_LINK = 0.01, 4
_EQUIPMENT: dict[str, Callable[[audio.Header], str]] = {
    "sample rate": lambda header: f"{header.sample_rate} Hz",
    "codec": lambda header: header.codec,
    "number of channels": lambda header: f"{header.channels}-channel",
}


def permutation_p_value(
    columns: Floats, positive: Mask, is_category: bool, shuffles: int = 10_000, seed: int = 0
) -> float:
    """How often shuffled labels are linked to `columns`, people × columns, as the true ones are.

    Categories add up their links, as in a chi-squared test. Of other columns, the strongest counts,
    so that a hum in one band of the background is not lost among the rest.
    """
    centred, labels = columns - columns.mean(axis=0), positive.astype(np.float64)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-12)

    def link(labellings: Floats) -> Floats:
        squares = (labellings @ centred) ** 2
        return np.asarray(squares.sum(axis=1) if is_category else squares.max(axis=1))

    generator, observed = np.random.default_rng(seed), link(labels[None])[0]
    tried = as_strong = 0
    while tried < shuffles and as_strong < _SURE_HITS:
        shuffled = generator.permuted(np.tile(labels, (_AT_ONCE, 1)), axis=1)
        as_strong += int((link(shuffled) >= observed - 1e-9).sum())
        tried += _AT_ONCE
    return (as_strong + 1) / (tried + 1)


def equipment_by_label(
    where: str, headers: Sequence[tuple[Recording, audio.Header]]
) -> Iterator[Problem]:
    """Notices a label that the kind of file alone would give away."""
    for quality, describe in _EQUIPMENT.items():
        # A person counts once, however many recordings they made.
        people = sorted({(r.person, r.label, describe(header)) for r, header in headers if r.label})
        _, labels, values = np.array(people, str).reshape(-1, 3).T
        if len(set(labels)) < 2 or len(set(values)) < 2:
            continue
        label, value = max(
            sorted(set(zip(labels, values, strict=True))),
            key=lambda pair: np.corrcoef(labels == pair[0], values == pair[1])[0, 1],
        )
        is_own, has_it = labels == label, values == value
        is_perfect = (is_own == has_it).all() and len(people) >= _FEWEST_IN_A_PERFECT_LINK
        kinds = (values[:, None] == np.unique(values)) * 1.0
        if is_perfect or permutation_p_value(kinds, is_own, True, 2000) < _EQUIPMENT_LEVEL:
            message = (
                f"the label lines up with the {quality}: {has_it[is_own].sum()} of {is_own.sum()} "
                f"{label} participants have {value} audio, against {has_it[~is_own].sum()} of "
                f"{(~is_own).sum()} others. A model can learn the equipment, not the speech"
            )
            yield Problem(where, message, stops=False, gist=message)
