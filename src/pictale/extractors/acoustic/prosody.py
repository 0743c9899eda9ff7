"""Melody, loudness and rhythm, over voiced segments, unvoiced segments and pauses."""

import numpy as np

from pictale.arrays import Indices
from pictale.audio.frames import runs
from pictale.extractors.acoustic.contour import (
    MOMENTS_AND_RANGE,
    Contour,
    frames_between,
    summarise,
)
from pictale.extractors.acoustic.pitch import Pitch
from pictale.extractors.acoustic.waveform import (
    STEP,
    STEP_SECONDS,
    Floats,
    Waveform,
    decibels,
)

# A gap in the voice of over 140 ms is a pause.
_LONGEST_UNVOICED = 14


def measure(waveform: Waveform, pitch: Pitch) -> dict[str, float]:
    starts, stops = runs(~np.isnan(pitch.fine))
    # Gaps lie between voiced segments: the wait before the first and after the last is no pause.
    gap_starts, gap_stops = stops[:-1], starts[1:]
    gaps = gap_stops - gap_starts
    unvoiced = gaps <= _LONGEST_UNVOICED
    frames, segments = frames_between(starts, stops)
    return (
        _melody(Contour(pitch.fine[frames], segments))
        | _loudness("voiced_energy", _energy(waveform, starts, stops))
        | _loudness("unvoiced_energy", _energy(waveform, gap_starts[unvoiced], gap_stops[unvoiced]))
        | _rhythm(
            *(count * STEP_SECONDS for count in (stops - starts, gaps[unvoiced], gaps[~unvoiced]))
        )
    )


def _melody(f0: Contour) -> dict[str, float]:
    slopes, errors = f0.lines(STEP_SECONDS)
    return (
        summarise("f0", f0.values, MOMENTS_AND_RANGE)
        | summarise("f0_slope", slopes, MOMENTS_AND_RANGE)
        | summarise("f0_error", errors, MOMENTS_AND_RANGE)
        | _ends("f0", f0)
    )


def _energy(waveform: Waveform, starts: Indices, stops: Indices) -> Contour:
    """Decibels in the 20 ms windows inside each segment that holds two or more."""
    # A segment's first frame still rings with the sound before it.
    frames, segments = frames_between(starts + 1, stops - 1)
    energy = waveform.analyse(frames * STEP, 2 * STEP, decibels)
    return Contour(energy, segments).without_segments_under(2)


def _loudness(name: str, energy: Contour) -> dict[str, float]:
    slopes, errors = energy.lines(STEP_SECONDS)
    return (
        {f"{name}.{moment}": _mean(values) for moment, values in energy.moments().items()}
        | summarise(f"{name}_slope", slopes)
        | summarise(f"{name}_error", errors)
        | _ends(name, energy)
    )


def _ends(name: str, contour: Contour) -> dict[str, float]:
    first = summarise(f"{name}_first", contour.first_segment(), MOMENTS_AND_RANGE)
    return first | summarise(f"{name}_last", contour.last_segment(), MOMENTS_AND_RANGE)


def _rhythm(voiced: Floats, unvoiced: Floats, pauses: Floats) -> dict[str, float]:
    """From the length of each segment, in seconds."""
    span = voiced.sum() + unvoiced.sum() + pauses.sum()
    v, u, p = _mean(voiced), _mean(unvoiced), _mean(pauses)
    return (
        {"voiced_rate": float(len(voiced) / span) if span else np.nan}
        | summarise("voiced_duration", voiced, MOMENTS_AND_RANGE)
        | summarise("unvoiced_duration", unvoiced, MOMENTS_AND_RANGE)
        | summarise("pause_duration", pauses, MOMENTS_AND_RANGE)
        | {
            "ratio.pause_to_speech": p / (v + u),
            "ratio.pause_to_unvoiced": p / u,
            "ratio.unvoiced_to_speech": u / (v + u),
            "ratio.voiced_to_speech": v / (v + u),
            "ratio.voiced_to_pause": v / p,
            "ratio.unvoiced_to_pause": u / p,
        }
    )


def _mean(values: Floats) -> float:
    values = values[~np.isnan(values)]
    return float(values.mean()) if values.size else np.nan
