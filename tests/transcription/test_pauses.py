from pictale.records import Turn
from pictale.spans import Span
from pictale.transcription.pauses import find_pauses, find_turns


def test_an_interviewers_turn_is_no_pause():
    speech, interviewer = (
        (Span(0, 1), Span(2, 3), Span(4, 5), Span(6, 7), Span(7.1, 8)),
        (Span(4.05, 5),),
    )
    assert find_pauses(speech, interviewer) == (Span(1, 2),)
    assert find_turns(speech, interviewer) == (
        Turn(0, 3, "participant"),
        Turn(4, 5, "interviewer"),
        Turn(6, 8, "participant"),
    )
