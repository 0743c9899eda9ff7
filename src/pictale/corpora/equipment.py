"""Notices a label that the kind of file alone would give away."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pictale import audio
from pictale.records import Problem, Recording

_EQUIPMENT: dict[str, Callable[[audio.Header], str]] = {
    "sample rate": lambda header: f"{header.sample_rate} Hz",
    "codec": lambda header: header.codec,
    "number of channels": lambda header: f"{header.channels}-channel",
}


def equipment_by_label(
    where: str, heard: Sequence[tuple[Recording, audio.Header]]
) -> Iterator[Problem]:
    for quality, describe in _EQUIPMENT.items():
        # A person counts once, however many recordings they made.
        cases = {(r.person, r.label, describe(header)) for r, header in heard if r.label}
        pairs = Counter((label, value) for _, label, value in cases)
        labels = Counter(label for _, label, _ in cases)
        values = Counter(value for _, _, value in cases)
        total = len(cases)
        links = {
            (label, value): _correlation(both, labels[label], values[value], total)
            for (label, value), both in sorted(pairs.items())
        }
        if links and _is_telling(max(links.values()), total):
            label, value = max(links, key=links.__getitem__)
            both = pairs[label, value]
            message = (
                f"the label lines up with the {quality}: {both} of {labels[label]} {label} "
                f"participants have {value} audio, against {values[value] - both} of "
                f"{total - labels[label]} others. A model can learn the equipment, not the speech"
            )
            yield Problem(where, message, stops=False, gist=message)


def _correlation(both: int, first: int, second: int, total: int) -> float:
    """The phi coefficient of two properties, from how many cases have each and both."""
    spread = first * (total - first) * second * (total - second)
    return (total * both - first * second) / math.sqrt(spread) if spread else 0.0


def _is_telling(phi: float, cases: int) -> bool:
    """A link that is perfect, or else of some size and unlikely by chance (chi-squared, 1%)."""
    return (phi > 0.999 and cases >= 4) or (phi >= 0.3 and cases * phi**2 >= 6.63)
