import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pictale.audio.frames import runs
from pictale.extractors.acoustic.contour import Contour, frames_between, summarise

segment_lists = st.lists(
    st.lists(st.integers(-100, 100), min_size=2, max_size=9, unique=True), min_size=1, max_size=5
)


def contour_of(segments):
    lengths = [len(segment) for segment in segments]
    return Contour(np.concatenate(segments, dtype=float), np.repeat(range(len(lengths)), lengths))


@given(segment_lists)
def test_each_segment_has_the_moments_that_scipy_finds(segments):
    moments = contour_of(segments).moments()
    peers = {"mean": np.mean, "sd": np.std, "skewness": stats.skew, "kurtosis": stats.kurtosis}
    for name, peer in peers.items():
        assert moments[name] == pytest.approx([peer(segment) for segment in segments], abs=1e-9)


@given(segment_lists)
def test_each_segment_has_the_line_that_numpy_fits(segments):
    for segment, slope, error in zip(segments, *contour_of(segments).lines(0.01), strict=True):
        seconds = np.arange(len(segment)) * 0.01
        line = np.polyfit(seconds, segment, 1)
        assert slope == pytest.approx(line[0], abs=1e-6)
        assert error == pytest.approx(np.mean((np.polyval(line, seconds) - segment) ** 2), abs=1e-6)


def test_differences_stay_inside_a_segment():
    assert contour_of([[1, 2, 4], [50], [100, 90]]).differences().values.tolist() == [1, 2, -10]


@given(st.lists(st.booleans()))
def test_runs_hold_exactly_the_true_frames(mask):
    frames, _ = frames_between(*runs(np.array(mask, bool)))
    assert frames.tolist() == [frame for frame, is_true in enumerate(mask) if is_true]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([], [np.nan] * 4),
        ([np.nan, 3.0], [3, np.nan, np.nan, np.nan]),
        ([0.1] * 7, [0.1, 0, np.nan, np.nan]),
    ],
    ids=["no value", "one value", "no spread"],
)
def test_a_statistic_that_the_values_cannot_give_is_missing(values, expected):
    assert list(summarise("x", np.array(values)).values()) == pytest.approx(expected, nan_ok=True)
