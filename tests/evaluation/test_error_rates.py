import mockups
import numpy as np
import pytest
from mockups import typed

import pictale
from pictale.errors import InputError
from pictale.evaluation.error_rates import error_rates
from pictale.records import Recording


def compared(rows, language="en"):
    """Of rows of a label, what was said and what was heard."""
    supplied, automatic = (
        [
            Recording(f"{n}", label=x[0], language=language, transcript=typed(x[at], language))
            for n, x in enumerate(rows)
        ]
        for at in (1, 2)
    )
    return error_rates(supplied, {each.name: each for each in automatic})


def test_fillers_case_punctuation_and_digits_are_no_errors():
    (_, rate), _ = compared([("NC", "Um, two boys, uh, fall down.", "uh 2 toys fall down")])
    assert (rate.length, rate.errors.value, rate.fillers, rate.fillers_kept.value) == (
        4,
        0.25,
        2,
        0.5,
    )


def test_mandarin_is_counted_by_character_in_one_script():
    (rate, _), _ = compared([("NC", "嗯，男孩拿餅乾", "女孩拿饼干")], "zh")
    assert (rate.unit, rate.errors.value, rate.fillers_kept.value) == ("characters", 0.2, 0)


def test_intervals_hold_where_people_differ_in_simulated_studies():
    random, held, alarms = np.random.default_rng(0), [], []
    for _ in range(100):
        wrong = random.binomial(20, random.beta(2, 8, 16))
        rates, (gap,) = compared(
            [
                ("AB"[n % 2], "boy " * 20, "toy " * k + "boy " * (20 - k))
                for n, k in enumerate(wrong)
            ]
        )
        held.append(rates[-1].errors.low <= 0.2 <= rates[-1].errors.high)
        alarms.append(gap.is_clear)
    assert np.mean(held) >= 0.9
    assert np.mean(alarms) <= 0.08


def test_errors_that_follow_the_diagnosis_are_shown():
    rows = [("MCI", "a b c d e", f"x y z {x} e") for x in "ddww"] + [
        ("NC", "a b c d e", "a b c d e")
    ] * 4
    (gap,) = compared(rows)[1]
    assert (gap.label, gap.difference.value, gap.is_clear) == ("MCI", 0.7, True)


@pytest.mark.slow
def test_one_option_compares_the_recogniser_with_a_studys_transcripts(tmp_path):
    options = {"asr": "openai/whisper-tiny", "cache": tmp_path / "cache", "language": "en"}
    audio = mockups.DEMO / "audio" / "en02-1.ogg"
    with pytest.raises(InputError, match="both audio and a supplied"):
        pictale.transcribe(audio, error_rates=True, **options)
    text = pictale.transcribe(audio, **options).transcripts["en02-1"].text
    (tmp_path / "a.txt").write_text(text.replace("apple", "orange", 1))
    (manifest := tmp_path / "m.csv").write_text(f"path,transcript,label\n{audio},a.txt,MCI")
    rate, _ = pictale.transcribe(
        manifest, tmp_path / "out", error_rates=True, **options
    ).error_rates
    assert rate.errors.value == 1 / rate.length
    assert (
        (tmp_path / "out/error_rates.csv").read_text().splitlines()[1].startswith("en,MCI,1,words")
    )
