from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from pictale.spans import Span, within
from pictale.transcription.rooms import Untimed, settled

SPEECH = (Span(1, 3), Span(5, 7), Span(8, 9))
WHOLE = Span(0, 10)


def test_a_word_that_strays_over_a_pause_returns_to_its_speaker():
    words = [Untimed("so", WHOLE, who) for who in ("interviewer", "interviewer", "participant")]
    spans = settled(words, [Span(1, 3), Span(5, 5.4), Span(5.4, 7)], SPEECH)
    assert spans[1].end <= 3
    assert spans[2].start >= 5


@given(
    st.lists(
        st.tuples(st.floats(0, 10), st.sampled_from(["participant", "interviewer"])), min_size=1
    )
)
def test_words_stay_in_order_and_have_a_length(heard):
    starts = sorted(start for start, _ in heard)
    words = [Untimed("so", WHOLE, who) for _, who in heard]
    spans = settled(words, [Span(*each) for each in pairwise([*starts, 10])], SPEECH)
    assert all(span.duration > 0 for span in spans)
    assert all(one.start <= other.end for one, other in pairwise(spans))
    if len({who for _, who in heard}) == 1:
        assert all(within([span], SPEECH) for span in spans)
