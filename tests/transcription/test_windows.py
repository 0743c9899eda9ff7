from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictale.spans import Span, merged, total, widened, within
from pictale.transcription.alignment import placed
from pictale.transcription.whisper import TimedWord
from pictale.transcription.windows import Window, pack

SILENCE = np.zeros(16_000 * 700, np.float32)


@st.composite
def speech(draw, longest):
    lengths = st.tuples(st.floats(0.11, 3), st.floats(0.1, longest))
    edges = list(
        accumulate(t for pair in draw(st.lists(lengths, min_size=1, max_size=9)) for t in pair)
    )
    return tuple(map(Span, edges[::2], edges[1::2], strict=True))


@given(speech(longest=70))
def test_windows_hold_all_the_speech_and_none_is_too_long(stretches):
    windows = pack(stretches, SILENCE, 27.5)
    assert merged(piece for window in windows for piece in window.pieces) == stretches
    assert sum(window.duration for window in windows) == pytest.approx(total(stretches))
    assert max(window.duration for window in windows) <= 27.5 + 1e-6


def test_windows_are_filled_evenly():
    windows = pack([Span(5 * i, 5 * i + 4) for i in range(8)], SILENCE, 28)
    assert [window.duration for window in windows] == [16, 16]


def test_unbroken_speech_is_cut_where_it_is_quietest():
    sound = np.ones(16_000 * 40, np.float32)
    sound[16_000 * 18 : 16_000 * 18 + 1600] = 0
    first, _ = pack([Span(0, 40)], sound, 28)
    assert 18 < first.pieces[-1].end < 18.1


def test_a_word_does_not_take_in_the_pause_before_it():
    stretches = (Span(1, 2), Span(6, 7))
    window = Window(widened(stretches, 0.1))
    first, second = placed(
        [TimedWord("a", Span(0, 1)), TimedWord("b", Span(1, 2.4))], window, stretches
    )
    assert (first.span.start, second.span.start, second.span.end) == pytest.approx((1, 6, 7))


def test_the_first_word_after_a_pause_is_not_put_before_it():
    stretches = (Span(1, 2), Span(6, 7))
    words = [TimedWord("a", Span(0, 0.85)), TimedWord("b", Span(0.85, 1.45))]
    _, second = placed(words, Window(widened(stretches, 0.1)), stretches)
    assert second.span.start == pytest.approx(6)


@given(speech(longest=3), st.lists(st.floats(0, 1), min_size=2, max_size=30))
def test_words_lie_inside_speech_in_order_whatever_the_alignment(stretches, shares):
    window = Window(widened(stretches, 0.1))
    times = [share * window.duration for share in sorted(shares)]
    words = placed([TimedWord("w", Span(*pair)) for pair in pairwise(times)], window, stretches)
    assert len(words) == len(times) - 1
    assert all(a.span.end <= b.span.start + 1e-9 for a, b in pairwise(words))
    for word in words:
        inside = total(within([word.span], merged(stretches, 0.25)))
        assert 0 < word.span.duration == pytest.approx(inside)
