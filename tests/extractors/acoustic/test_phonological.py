import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from praatio import textgrid
from scipy import signal, stats
from sklearn.metrics import roc_auc_score

from pictale.audio import SAMPLE_RATE, decode
from pictale.extractors.acoustic.phonological import CLASSES, CONTEXT, NAMES, measure, posteriors


@pytest.fixture(scope="module")
def speech():
    return decode(files("pictale") / "demo_study" / "audio" / "en02-1.ogg")


def hiss(seconds, seed=0):
    return np.random.default_rng(seed).standard_normal(int(seconds * SAMPLE_RATE), np.float32)


def held_vowel(formants):
    """Two seconds of pulses at 125 Hz, through a throat with these resonances."""
    sound = signal.lfilter([1], [1, -0.95], np.arange(2 * SAMPLE_RATE) % 128 == 0)
    for hertz in (*formants, 3500, 4500):
        pole = np.exp((-90 + 2j * hertz) * np.pi / SAMPLE_RATE)
        sound = signal.lfilter([1], np.poly([pole, pole.conjugate()]), sound)
    return (sound / sound.std()).astype(np.float32)


def mean_posteriors(frames):
    return dict(zip(CLASSES, frames.mean(axis=0), strict=True))


def test_speech_has_108_named_measures(speech):
    values = measure(speech)
    assert len(set(NAMES)) == len(values) == 108
    assert "phonological.nasal.mean" in NAMES
    assert np.isfinite(values).all()


def test_measures_are_statistics_of_the_centred_log_odds(speech):
    probabilities = posteriors(speech).astype(np.float64)
    odds = np.log10(probabilities / (1 - probabilities))
    nasal = odds[:, CLASSES.index("nasal")] - odds.mean(axis=1)
    expected = {
        "mean": nasal.mean(),
        "sd": nasal.std(),
        "skewness": stats.skew(nasal),
        "kurtosis": stats.kurtosis(nasal),
        "min": nasal.min(),
        "max": nasal.max(),
    }
    values = dict(zip(NAMES, measure(speech), strict=True))
    found = {statistic: values[f"phonological.nasal.{statistic}"] for statistic in expected}
    assert found == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("formants", "likelier", "less_likely"),
    [
        ((750, 1150, 2500), ("back", "open"), ("anterior", "close")),
        ((280, 2250, 2950), ("anterior", "close"), ("back", "open")),
    ],
    ids=["ah", "ee"],
)
def test_a_held_vowel_is_placed_by_its_formants(formants, likelier, less_likely):
    found = mean_posteriors(posteriors(held_vowel(formants)))
    assert min(found["vocalic"], found["voice"]) > 0.5
    assert min(found[name] for name in likelier) > max(found[name] for name in less_likely)


@pytest.mark.parametrize("noise", [0, 0.001])
def test_a_long_silence_is_a_pause_and_leaves_the_speech_as_it_was(speech, noise):
    found = posteriors(np.concatenate([noise * hiss(30), speech]))
    assert mean_posteriors(found[:3000])["pause"] > 0.9
    assert np.abs(found[3000:] - posteriors(speech)).mean() < 0.02


def test_noise_alone_is_not_taken_for_speech():
    assert mean_posteriors(posteriors(hiss(3)))["pause"] > 0.5


@pytest.mark.parametrize(
    ("name", "phones"),
    [
        ("nasal", "M N NG"),
        ("strident", "CH F JH S SH TH V Z"),
        ("stop", "B CH D G JH K P T"),
        ("anterior", "AE EH EY IH IY Y"),
        ("pause", ""),
    ],
)
def test_posteriors_follow_the_phones_of_real_speech(shared_data, name, phones):
    clip = shared_data / "fillers" / "acoustic_corpus.flac"
    found = posteriors(decode(clip))[:, CLASSES.index(name)]
    grid = textgrid.openTextgrid(clip.with_suffix(".TextGrid"), includeEmptyIntervals=True)
    member = np.zeros(len(found), bool)
    for start, end, label in grid.getTier("phones").entries:
        member[round(start * 100) : round(end * 100)] = label.rstrip("012") in phones.split(" ")
    assert roc_auc_score(member, found) > 0.8


@given(decibels=st.floats(-80, 40))
def test_gain_changes_nothing(speech, decibels):
    clip = speech[: 2 * SAMPLE_RATE]
    assert measure(clip * 10 ** (decibels / 20)) == pytest.approx(measure(clip), abs=1e-3)


def test_a_sound_is_judged_alike_wherever_it_lies_in_a_long_recording(speech):
    frames = 330
    found = posteriors(np.tile(speech[: frames * 160], 8)).reshape(8, frames, -1)
    inner = found[:, CONTEXT + 1 : -CONTEXT - 1]
    assert np.ptp(inner, axis=0).max() < 1e-4


@pytest.mark.parametrize(
    "samples",
    [[], [0.5], hiss(0.009), np.zeros(16_000), np.full(16_000, 0.3), [np.nan, 1] * 800],
    ids=["empty", "one sample", "under a frame", "silence", "constant", "not numbers"],
)
def test_no_sound_has_no_measures(samples):
    samples = np.asarray(samples, np.float32)
    assert posteriors(samples).shape == (0, len(CLASSES))
    assert np.isnan(measure(samples)).tolist() == [True] * 108


@given(arrays(np.float32, st.integers(0, 2000), elements=st.floats(-1, 1, width=32)))
def test_any_short_clip_gives_probabilities_and_no_infinite_measure(samples):
    found = posteriors(samples)
    assert len(found) in (0, len(samples) // 160)
    assert ((found >= 0) & (found <= 1)).all()
    assert not np.isinf(measure(samples)).any()


def test_threads_give_the_same_values_to_the_last_bit(speech):
    clips = [speech[start:] for start in range(0, 8000, 1000)]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(measure, clips)), [measure(c) for c in clips])


def test_a_long_recording_needs_less_memory_than_its_own_samples(speech):
    samples = np.tile(speech, 20)
    measure(speech)
    tracemalloc.start()
    measure(samples)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < samples.nbytes


def test_measuring_loads_neither_torch_nor_tensorflow():
    program = (
        "import sys, numpy; from pictale.extractors.acoustic import phonological;"
        "phonological.measure(numpy.arange(800, dtype='float32'));"
        "sys.exit(bool({'torch', 'tensorflow'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
