import pytest

from pictale.errors import RecordingError
from pictale.records import Recording, Transcript, Turn, Word
from pictale.spans import Span
from pictale.transcription.diarization import Diarization
from pictale.transcription.speaker_times import beside, from_rttm, from_turns

WHOLE = Span(0, 100)


def line(name, start, duration, file="visit"):
    return f"SPEAKER {file} 1 {start} {duration} <NA> <NA> {name} <NA> <NA>\n"


@pytest.fixture
def roles(tmp_path):
    def read(*lines, cut=WHOLE):
        (path := tmp_path / "times.rttm").write_text("".join(lines), encoding="utf-8")
        return from_rttm(path, Recording("visit", participant="007"), cut)

    return read


def test_the_participant_speaks_most_and_keeps_an_overlap(roles):
    assert roles(line("A", 0, 4), line("É", 3, 20)).interviewer == (Span(0, 3),)


@pytest.mark.parametrize("names", [("PAR", "B"), ("007", "B"), ("A", "examiner")])
def test_a_name_wins_over_who_speaks_most(roles, names):
    assert roles(line(names[0], 0, 2), line(names[1], 3, 20)).interviewer == (Span(3, 23),)


def test_who_speaks_most_is_judged_inside_the_cut(roles):
    found = roles(line("A", 0, 52), line("B", 52, 20), cut=Span(50, 70))
    assert found.interviewer == (Span(50, 52),)


def test_two_who_speak_equally_are_flagged(roles):
    found = roles(line("A", 0, 10), line("B", 10, 11))
    assert (found.interviewer, found.flags[0].kind) == ((), "unclear_speakers")


def test_a_file_of_many_recordings_gives_this_ones(roles):
    found = roles(";; note\r\n", line("A", 0, 50, "other"), line("A", 0, 1), line("B", 1, 9))
    assert found.interviewer == (Span(0, 1),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not an RTTM file"),
        ("SPEAKER visit 1 0 1\n", "line 1 must be like"),
        (line("A", 0, 1) + line("B", 1, 9)[1:], "line 2 must be like"),
        (line("A", 0, 1) + line("A", "1,5", 2), "line 2: the start and duration"),
        (line("A", 0, -1), "must be seconds"),
        (line("A", "nan", 1), "must be seconds"),
        (line("A", 1500, 2000), "no speaker between 0 s and 100 s"),
        (line("A", 0, 1, "x") + line("A", 0, 1, "y"), "none is named visit"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(roles, content, message):
    with pytest.raises(RecordingError, match=f"times.rttm.*{message}"):
        roles(content)


def said(start, end, speaker="participant", times=(None, None)):
    return Turn(start, end, speaker, (Word("so", *times, speaker),))


def test_a_transcripts_turns_serve_only_if_they_time_the_interviewer():
    def of(*turns):
        return from_turns(Transcript("en", turns), WHOLE)

    assert of(said(0, 9, "interviewer"), said(8, 10)) == Diarization((Span(0, 8),))
    assert of(said(None, None, "interviewer"), said(8, 10)) is None
    assert of(said(8, 10)) is None
    assert of() is None


def test_a_transcript_of_the_participant_alone_sets_the_voices_right():
    def of(found, *turns):
        return beside(found, Transcript("en", turns), (Span(0, 4), Span(5, 7), Span(8, 12)))

    prompt = (Span(5, 7),)
    assert of(prompt, said(0, 12)) == prompt
    assert of((), said(0, 4), said(8, 12)) == prompt
    assert of(prompt, said(0, 4), said(5, 7), said(8, 12)) == ()
    assert of(prompt, said(0, 12, times=(5, 7))) == ()
