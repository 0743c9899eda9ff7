import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mockups import typed

from pictale.extractors.markers.catalogue import MARKERS, measure
from pictale.records import Turn, Word
from pictale.spans import Span

TEN_WORDS = "the boy is taking a cookie from the big jar"
PAUSES = (Span(4, 5), Span(7, 10))
WINDOW = Span(0, 20)


def markers(window=WINDOW, language="en", text=TEN_WORDS, **parts):
    values = measure(typed(text, language, **parts), window)
    return {m.name.removeprefix("markers."): v for m, v in zip(MARKERS, values, strict=True)}


def known_times(found):
    """The markers of time, which come before those of words, that have a value."""
    names = list(found)[: list(found).index("filler_rate")]
    return {name: found[name] for name in names if not math.isnan(found[name])}


def own(start=None, end=None):
    return Turn(start, end, "participant")


def prompt(start=None, end=None):
    return Turn(start, end, "interviewer")


def test_ten_words_in_ten_seconds_with_two_pauses():
    assert known_times(markers(turns=(own(2, 12),), pauses=PAUSES)) == pytest.approx(
        {
            "speaking_time": 10,
            "response_latency": 2,
            "speech_rate": 60,
            "articulation_rate": 100,
            "run_length": 10 / 3,
            "pause_count": 2,
            "pause_rate": 12,
            "long_pause_rate": 6,
            "pause_length": 2,
            "pause_variability": math.sqrt(2),
            "pause_share": 0.4,
        }
    )


def test_mandarin_rates_count_syllables_and_no_fillers():
    found = markers(language="zh", text="嗯，男孩在偷饼干。", turns=(own(0, 3),))
    assert (found["speech_rate"], found["run_length"], found["word_count"]) == (120, 6, 4)


def test_word_times_are_preferred_to_a_turn_that_opens_with_silence():
    words = (Word("the", 3, 4, "participant"), Word("boy", 4, 5, "participant"))
    found = markers(text="the boy", turns=(Turn(0, 9, "participant", words),))
    assert (found["response_latency"], found["speaking_time"]) == (3, 2)


@pytest.mark.parametrize(
    "turns",
    [
        (prompt(0, 2), own(3, 8), prompt(9, 12), own(14, 19)),
        (prompt(0, 2), own(2, 9), prompt(9, 12), own(12, 19)),
        (prompt(0, 2), own(3, 19), prompt(9, 12)),
        (prompt(0, 2), own(3, 8), prompt(), own(14, 19)),
    ],
    ids=["apart", "touching", "overlapping", "untimed prompt"],
)
def test_an_interviewers_turn_is_neither_a_pause_nor_speaking_time(turns):
    found = markers(turns=turns, pauses=(Span(2, 3), Span(5, 6), Span(8, 9), Span(12, 14)))
    assert (found["speaking_time"], found["response_latency"]) == (10, 1)
    assert (found["pause_count"], found["pause_share"]) == (1, 0.1)
    assert found["run_length"] == pytest.approx(10 / 3)


def test_without_audio_no_pause_is_known():
    found = markers(None, turns=(own(2, 12),))
    assert known_times(found) == {"speaking_time": 10, "speech_rate": 60}


def test_a_transcript_that_lists_its_pauses_needs_no_audio():
    assert markers(None, turns=(own(2, 12),), pauses=PAUSES)["pause_share"] == 0.4


def test_with_audio_an_unbroken_description_has_no_pauses_and_so_no_pause_length():
    found = markers(turns=(own(2, 12),))
    assert (found["pause_count"], found["pause_share"]) == (0, 0)
    assert math.isnan(found["pause_length"])


def test_untimed_words_fill_their_recording_and_have_no_latency():
    found = markers(turns=(own(),), pauses=PAUSES)
    assert (found["speech_rate"], found["pause_share"]) == (30, 0.2)
    assert math.isnan(found["response_latency"])


def test_a_prompt_without_times_gives_no_latency():
    found = markers(turns=(prompt(), own(2, 12)))
    assert found["speaking_time"] == 10
    assert math.isnan(found["response_latency"])


@pytest.mark.parametrize(
    ("window", "turns"),
    [(None, (own(),)), (None, (own(), own(5, 9))), (WINDOW, (own(), prompt(), own()))],
    ids=["text alone", "unknown start", "unplaced interviewer"],
)
def test_speech_that_cannot_be_placed_has_no_markers_of_time(window, turns):
    assert known_times(markers(window, turns=turns, pauses=PAUSES)) == {}


@given(st.integers(0, 3_600_000))
def test_where_a_recording_lies_in_its_file_changes_nothing(milliseconds):
    def at(offset):
        turns, pauses = (own(offset + 2, offset + 12),), (Span(offset + 4, offset + 6),)
        return markers(Span(offset, offset + 20), turns=turns, pauses=pauses)

    assert at(milliseconds / 1000) == pytest.approx(at(0), nan_ok=True)


_spans = st.builds(lambda at, n: Span(at, at + n), st.integers(0, 15), st.integers(0, 5))
_turns = st.builds(
    lambda who, span: who(span.start, span.end) if span else who(),
    st.sampled_from([own, prompt]),
    st.none() | _spans,
)


@given(st.lists(_turns, max_size=5), st.lists(_spans, max_size=4), st.sampled_from([WINDOW, None]))
def test_any_turns_and_pauses_give_possible_values(turns, pauses, window):
    found = known_times(markers(window, turns=tuple(turns), pauses=tuple(pauses)))
    assert all(0 <= value < math.inf for value in found.values())
    assert found.get("speaking_time", 0) <= WINDOW.duration
    assert found.get("pause_share", 0) < 1


def test_marked_pauses_are_counted_and_have_lengths_only_if_all_were_timed():
    assert known_times(markers(None, text="a boy (..) is on (...) a stool (2.5) now")) == {
        "pause_count": 3,
        "run_length": 7 / 4,
    }
    found = markers(None, text="a (1.0) boy (3.0) falls", turns=(own(0, 10),))
    assert (found["pause_share"], found["long_pause_rate"], found["pause_length"]) == (0.4, 6, 2)


def test_with_audio_the_measured_pauses_count_and_not_the_marked():
    assert markers(text="a (.) boy", turns=(own(2, 12),), pauses=PAUSES)["pause_count"] == 2
