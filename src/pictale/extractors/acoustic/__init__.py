"""The acoustic expert's extractor: one named value a measure, and NaN where there is none."""

from collections.abc import Sequence

import numpy as np

from pictale.arrays import Floats
from pictale.audio import Samples
from pictale.extractors.acoustic import articulation, phonation, phonological, prosody
from pictale.extractors.acoustic.pitch import track_pitch
from pictale.extractors.acoustic.waveform import Waveform
from pictale.extractors.protocol import Description, Extractor
from pictale.io.files import file_digest

_GROUPS = {"phonation": phonation, "articulation": articulation, "prosody": prosody}


def measure_voice(samples: Samples) -> dict[str, float]:
    """Phonation, articulation and prosody, which share one analysis of the pitch."""
    waveform = Waveform.normalised(samples)
    pitch = track_pitch(waveform)
    return {
        f"{prefix}.{name}": value
        for prefix, group in _GROUPS.items()
        for name, value in group.measure(waveform, pitch).items()
    }


def measure(samples: Samples) -> Floats:
    """One value for each of `NAMES`, from 16 kHz mono audio."""
    return np.concatenate([list(measure_voice(samples).values()), phonological.measure(samples)])


# Every recording has the same columns, so an empty one can list them.
NAMES = (*measure_voice(np.empty(0, np.float32)), *phonological.NAMES)


class Acoustic(Extractor):
    name, needs, columns, version = "acoustic", ("audio",), NAMES, 2
    libraries = ("numpy", "scipy", "onnxruntime")

    def extract(self, description: Description) -> Floats:
        return measure(description.audio)

    def describe(self, models: Sequence[str]) -> str:
        return f"{len(NAMES)} acoustic measures"

    def identity(self) -> object:
        return super().identity(), file_digest(phonological.WEIGHTS)
