"""Phonation, articulation and prosody, on synthetic signals whose answers are known."""

import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import butter, lfilter

from pictale.audio import decode
from pictale.extractors.acoustic import measure_voice

pytestmark = pytest.mark.filterwarnings("error")

RATE = 16_000


def measured(*parts):
    return measure_voice(np.concatenate(parts).astype(np.float32))


def in_order(samples):
    return np.array(list(measure_voice(samples).values()))


def times(seconds):
    return np.arange(round(seconds * RATE)) / RATE


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def noise(seconds):
    return np.random.default_rng(0).normal(size=round(seconds * RATE))


def buzz(f0, seconds, harmonics=10):
    """Harmonics that fall by 6 dB an octave, with a peak of 1. `f0` may vary by the sample."""
    phase = 2 * np.pi * np.cumsum(f0 + silence(seconds)) / RATE
    wave = sum(np.sin(n * phase) / n for n in range(1, harmonics + 1))
    return wave / np.abs(wave).max()


def vowel(f1, f2, f0=110, seconds=1):
    wave = buzz(f0, seconds, harmonics=7500 // f0)
    for hertz in (f1, f2, 2900, 3800, 4800):
        pole = np.exp((-np.pi * 90 + 2j * np.pi * hertz) / RATE)
        wave = lfilter([1], np.poly([pole, pole.conjugate()]), wave)
    return wave / np.abs(wave).max()


def syllables(gaps, seconds=0.3):
    """Stretches of voice with the given silences between them."""
    parts = [part for gap in gaps for part in (silence(gap), buzz(150, seconds))]
    return np.concatenate([silence(0.2), buzz(150, seconds), *parts, silence(0.2)])


@given(st.floats(62, 345), st.sampled_from([1, 10]))
def test_a_tone_has_its_own_f0(f0, harmonics):
    found = measured(buzz(f0, 0.5, harmonics))
    assert found["prosody.f0.mean"] == pytest.approx(f0, rel=0.005)


def test_a_telephone_that_removes_the_fundamental_leaves_f0():
    heard = lfilter(*butter(6, [300, 3400], "bandpass", fs=RATE), vowel(700, 1200, f0=120))
    assert measured(heard)["prosody.f0.mean"] == pytest.approx(120, rel=0.01)


def test_f0_survives_noise_10_db_down():
    wave = buzz(220, 2)
    found = measured(wave + noise(2) * wave.std() * 10 ** (-10 / 20))
    assert found["prosody.f0.mean"] == pytest.approx(220, rel=0.01)


def test_a_glide_has_its_slope_and_range():
    found = measured(buzz(120 + 50 * times(2), 2))
    assert found["prosody.f0_slope.mean"] == pytest.approx(50, rel=0.01)
    assert found["prosody.f0_error.mean"] < 0.1
    assert found["prosody.f0.min"] == pytest.approx(120, abs=1)
    assert found["prosody.f0.max"] == pytest.approx(220, abs=1)
    assert found["phonation.f0_delta.mean"] == pytest.approx(50 * 0.02, rel=0.02)


def test_a_steady_voice_has_no_jitter_or_shimmer():
    found = measured(buzz(200, 2))
    for name in ("jitter", "shimmer", "apq", "ppq"):
        assert found[f"phonation.{name}.mean"] < 0.01


@pytest.mark.parametrize("step", [1, 2, 6])
def test_f0_that_steps_up_and_down_has_that_jitter(step):
    is_low = np.arange(3 * RATE) // 320 % 2
    found = measured(buzz(200 - step * is_low, 3))
    assert found["phonation.jitter.mean"] == pytest.approx(100 * step / 200, rel=0.03)
    # Of five alternating periods, two differ from the middle one.
    assert found["phonation.ppq.mean"] == pytest.approx(2 / 5 * 100 * step / 200, rel=0.05)


@pytest.mark.parametrize("depth", [0.02, 0.1, 0.3])
def test_a_level_that_steps_up_and_down_has_that_shimmer(depth):
    # One loud 20 ms in every 80 gives 40 ms windows that are loud twice, then soft twice.
    is_soft = np.arange(3 * RATE) // 320 % 4 > 0
    found = measured(buzz(200, 3) * (1 - depth * is_soft))
    assert found["phonation.shimmer.mean"] == pytest.approx(100 * depth / 2, rel=0.03)
    # Of eleven such windows, five differ from the middle one.
    apq = 5 / 11 * 100 * depth / (1 - depth / 2)
    assert found["phonation.apq.mean"] == pytest.approx(apq, rel=0.03)


def test_a_sine_lies_3_db_under_its_peak():
    found = measured(0.1 * buzz(200, 2, harmonics=1))
    assert found["phonation.energy.mean"] == pytest.approx(-3.01, abs=0.05)
    assert found["prosody.voiced_energy.mean"] == pytest.approx(-3.01, abs=0.05)


def test_a_fading_voice_has_its_slope_in_decibels():
    found = measured(buzz(200, 2) * 10 ** (-6 * times(2) / 20))
    assert found["prosody.voiced_energy_slope.mean"] == pytest.approx(-6, rel=0.01)


@pytest.mark.parametrize(("f1", "f2"), [(730, 1090), (270, 2290), (300, 870), (530, 1840)])
def test_a_vowel_has_its_formants_whatever_surrounds_it(f1, f2):
    found = measured(noise(3) / 100, vowel(f1, f2), noise(3) / 100)
    assert found["articulation.f1.mean"] == pytest.approx(f1, abs=35)
    assert found["articulation.f2.mean"] == pytest.approx(f2, abs=35)


def test_formants_do_not_change_across_a_pause():
    found = measured(vowel(730, 1090), silence(0.5), vowel(270, 2290))
    assert abs(found["articulation.f2_delta.mean"]) < 3


def test_a_hiss_before_the_voice_shows_in_the_onset_and_not_the_offset():
    hiss = lfilter(*butter(8, [5400, 6300], "bandpass", fs=RATE), noise(0.1)) / 3
    found = measured(*[silence(0.2), hiss, buzz(150, 0.3), silence(0.2)] * 3)
    excess = {
        band: found[f"articulation.onset_bark{band}.mean"]
        - found[f"articulation.offset_bark{band}.mean"]
        for band in range(1, 23)
    }
    assert max(excess, key=excess.get) == 20
    # The first coefficient is the spectrum's tilt, which swings from treble to bass.
    assert found["articulation.onset_mfcc1_delta.mean"] > 5


def test_transitions_stay_in_place_however_late_they_come():
    early = measured(syllables([0.3]))
    late = measured(silence(120), syllables([0.3]), silence(0.007))
    assert late == pytest.approx(early, rel=1e-3, abs=1e-2, nan_ok=True)


@given(st.lists(st.floats(0.17, 3), min_size=1, max_size=4))
def test_pauses_are_the_gaps_between_stretches_of_voice(gaps):
    found = measured(syllables(gaps))
    assert found["prosody.pause_duration.mean"] == pytest.approx(np.mean(gaps), abs=0.02)
    assert found["prosody.pause_duration.max"] == pytest.approx(max(gaps), abs=0.02)
    assert found["prosody.voiced_duration.mean"] == pytest.approx(0.3, abs=0.02)


def test_a_gap_of_100_ms_is_no_pause():
    found = measured(syllables([0.1, 0.5, 0.1]))
    assert found["prosody.unvoiced_duration.mean"] == pytest.approx(0.1, abs=0.015)
    assert found["prosody.pause_duration.min"] == pytest.approx(0.5, abs=0.015)
    assert found["prosody.voiced_rate"] == pytest.approx(4 / 1.9, rel=0.02)
    assert found["prosody.ratio.voiced_to_pause"] == pytest.approx(0.3 / 0.5, rel=0.07)


@pytest.mark.parametrize("mains", [60, 100, 120])
def test_hum_does_not_fill_the_pauses(mains):
    speech = syllables([0.5, 1.0])
    found = measured(silence(1), speech + buzz(mains, len(speech) / RATE) / 50)
    assert found["prosody.pause_duration.mean"] == pytest.approx(0.75, abs=0.02)
    assert found["prosody.f0.mean"] == pytest.approx(150, rel=0.01)


def test_the_last_segment_counts():
    found = measured(buzz(120, 0.3), silence(0.3), buzz(240, 0.9) / 10)
    assert found["prosody.f0_first.mean"] == pytest.approx(120, rel=0.01)
    assert found["prosody.f0_last.mean"] == pytest.approx(240, rel=0.01)
    assert found["prosody.voiced_duration.max"] == pytest.approx(0.9, abs=0.02)
    fall = found["prosody.voiced_energy_first.mean"] - found["prosody.voiced_energy_last.mean"]
    assert fall == pytest.approx(20, abs=0.5)


def test_a_held_vowel_has_no_pauses_and_no_transitions():
    found = measured(vowel(700, 1200, seconds=3))
    assert found["prosody.voiced_duration.mean"] == pytest.approx(3, abs=0.02)
    absent = [name for name in found if any(part in name for part in ("pause", "onset", "offset"))]
    assert np.isnan([found[name] for name in absent]).all()


@pytest.mark.parametrize(
    "samples",
    [silence(0), silence(2), silence(2) + 0.5, noise(5), buzz(200, 0.005), silence(1) + np.nan],
    ids=["empty", "silence", "offset", "noise", "5 ms", "not numbers"],
)
def test_without_voice_nothing_is_measured(samples):
    assert np.isnan(list(measured(samples).values())).all()


@given(
    arrays(np.float32, st.integers(1, 400), elements=st.floats(-1, 1, width=32)), st.integers(1, 30)
)
def test_any_samples_give_numbers_or_gaps(pattern, repeats):
    values = in_order(np.tile(pattern, repeats))
    assert values.shape == (28 + 488 + 103,)
    assert not np.isinf(values).any()


@pytest.fixture(scope="module")
def speech(shared_data):
    return decode(shared_data / "monologues" / "en0.flac")


def test_real_speech_has_every_measure_whatever_its_gain(speech):
    values = in_order(speech)
    assert np.isfinite(values).all()
    assert in_order(speech / 64) == pytest.approx(values)


def test_real_speech_has_the_f0_and_formants_that_praat_finds(speech):
    excerpt = speech[: 30 * RATE]
    sound = parselmouth.Sound(excerpt, RATE)
    pitch, formants = sound.to_pitch(0.02, 60, 350), sound.to_formant_burg(0.02)
    f0 = pitch.selected_array["frequency"]
    found = measured(excerpt)
    assert found["prosody.f0.mean"] == pytest.approx(f0[f0 > 0].mean(), rel=0.05)
    for number in (1, 2):
        hertz = [formants.get_value_at_time(number, time) for time in pitch.xs()[f0 > 0]]
        assert found[f"articulation.f{number}.mean"] == pytest.approx(np.mean(hertz), rel=0.05)


def test_the_longest_pause_in_real_speech_is_the_one_put_there(speech, shared_data):
    truth = json.loads((shared_data / "monologues" / "en0.truth.json").read_text())
    turns = truth["turns"]
    gap = max(b["start"] - a["end"] for a, b in pairwise(turns))
    # Each sentence brings up to a second of its own silence at either end.
    assert gap <= measured(speech)["prosody.pause_duration.max"] <= gap + 2


def test_threads_give_the_same_values():
    clips = [syllables([gap, 0.1]) + noise(1.4 + gap) / 100 for gap in (0.2, 0.5, 1, 2)] * 2
    clips = [clip.astype(np.float32) for clip in clips]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(in_order, clips))
    np.testing.assert_array_equal(together, [in_order(clip) for clip in clips])


def test_a_long_recording_needs_less_memory_than_its_samples():
    samples = np.tile(syllables([0.1, 0.5]).astype(np.float32), 300)
    tracemalloc.start()
    in_order(samples)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < samples.nbytes
