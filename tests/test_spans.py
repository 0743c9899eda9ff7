import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictale.spans import Span, around, divided, gaps, merged, total, untouched, within, without

spans = st.lists(st.builds(lambda a, b: Span(a, a + b), st.integers(0, 40), st.integers(0, 9)))


def seconds(some):
    return {second for span in some for second in range(span.start, span.end)}


@given(spans, spans)
def test_spans_behave_as_sets_of_moments(a, b):
    assert seconds(merged(a)) == seconds(a)
    assert total(merged(a)) == len(seconds(a))
    assert seconds(within(a, b)) == seconds(a) & seconds(b)
    assert seconds(without(a, b)) == seconds(a) - seconds(b)
    assert not seconds(gaps(a)) & seconds(a)


@given(st.floats(0.01, 100), st.floats(0.1, 10))
def test_a_divided_span_is_all_there(duration, longest):
    parts = divided(Span(3, 3 + duration), longest)
    assert merged(parts) == (Span(3, 3 + duration),)
    assert max(part.duration for part in parts) <= longest + 1e-9
    assert parts[0].duration == pytest.approx(parts[-1].duration)


@given(spans, spans)
def test_the_quick_searches_agree_with_a_look_at_every_span(a, b):
    ordered = merged(a)
    assert untouched(ordered, b) == tuple(x for x in ordered if not seconds([x]) & seconds(b))
    for limit in b:
        for bridge in (0, 3):
            near, everything = merged(around(ordered, limit), bridge), merged(ordered, bridge)
            assert within(near, [limit]) == within(everything, [limit])
