"""What holds for every format: it reads back, other tools open it, and damage gives a reason."""

import contextlib
import json

import parselmouth
import pylangacq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pictale.errors import InputError, RecordingError
from pictale.io.transcripts import FORMATS, render_transcript
from pictale.records import Transcript, Turn, Word
from pictale.spans import Flag, Span

P, INV = "participant", "interviewer"
SAMPLE = Transcript(
    "en",
    'Um, the boy says "no". He falls',
    (
        Word("Ready?", 0.1, 0.6, INV),
        *(Word(w, 1 + n, 1.5 + n, P) for n, w in enumerate(["Um,", "the", "boy", "says", '"no".'])),
        Word("He", 3600, 3600.25, P),
        Word("falls", 3600.25, 3601, P),
    ),
    (Turn(0.1, 0.6, INV), Turn(0.9, 5.6, P), Turn(3600, 3601, P)),
    (Span(1.5, 2),),
    (Flag("repetition", 2, 4),),
)
READABLE = [each for each in FORMATS if each != "srt"]
VOCABULARY = ["um", "the", "boy's", "é", "t-shirt", "0", "3.5", "xxx", "007", "饼干", "嗯", "हिन्दी"]


@st.composite
def transcripts(draw):
    """With times for everything, for the turns alone, or for nothing."""
    timed = draw(st.sampled_from([("words", "turns"), ("turns",), ()]))
    words, turns, now = [], [], 0
    for speaker in [*draw(st.lists(st.sampled_from([P, INV]), max_size=4)), P]:
        first = now = now + draw(st.integers(0, 2000))
        for text in draw(st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=4)):
            start = now + draw(st.integers(0, 500))
            now = start + draw(st.integers(1, 500))
            times = (start / 1000, now / 1000) if "words" in timed else (None, None)
            words.append(Word(text, *times, speaker))
        turns.append(Turn(*((first / 1000, now / 1000) if timed else (None, None)), speaker))
    text = " ".join(word.text for word in words if word.speaker == P)
    return Transcript("en", text, tuple(words), tuple(turns))


def floors(turns):
    """The turns, with those that follow one of the same speaker joined to it."""
    joined = []
    for turn in turns:
        start = joined.pop().start if joined and joined[-1].speaker == turn.speaker else turn.start
        joined.append(Turn(start, turn.end, turn.speaker))
    return joined


@pytest.mark.parametrize("format", ["json", "cha", "textgrid"])
@given(transcript=transcripts())
def test_words_speakers_and_times_read_back(read, format, transcript):
    found = read(*render_transcript(transcript, "a", format))
    assert found.words == transcript.words
    assert floors(found.turns) == floors(transcript.turns)
    assert found.turns == transcript.turns or transcript.words[0].start is None


@given(transcript=transcripts())
def test_plain_text_keeps_who_said_what(read, transcript):
    def letters(words):
        return [(letter, word.speaker) for word in words for letter in word.text]

    found = read(*render_transcript(transcript, "a", "txt"))
    assert letters(found.words) == letters(transcript.words)


def test_utterances_without_word_times_stay_apart_from_format_to_format(read):
    first = read(".cha", "*PAR:\ta boy . \x150_900\x15\n*PAR:\the falls down . \x152000_3000\x15")
    last = first
    for format in ("json", "textgrid", "cha"):
        last = read(*render_transcript(last, "a", format))
    assert last == first
    assert len(last.turns) == 2


def test_json_is_the_documented_shape_and_loses_nothing(read):
    ending, content = render_transcript(SAMPLE, "a", "json")
    assert list(json.loads(content)) == [
        "format",
        "language",
        "text",
        "words",
        "turns",
        "pauses",
        "flags",
    ]
    assert read(ending, content) == SAMPLE
    late = read(ending, content, 3000)
    assert (late.text, late.turns, late.pauses) == ("He falls", SAMPLE.turns[2:], ())


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{"format": 2}', "has format 2"),
        ('{"segments": []}', "not a pictale transcript"),
        ('{"format": 1, "words": [{"text": "a", "start": 1, "end": 2}]}', "words.0.speaker"),
        ('{"format": 1, "text": "a", "pauses": [{"start": 2, "end": 1}]}', "wrong at pauses.0"),
        ('{"format": 1, "text"', "not JSON"),
    ],
)
def test_bad_json_is_refused_with_the_reason(read, content, reason):
    with pytest.raises(RecordingError, match=reason):
        read(".json", content)


def test_pylangacq_opens_our_chat():
    chat = pylangacq.CHAT.from_strs([render_transcript(SAMPLE, "a b", "cha")[1]])
    found = [(each.participant, each.time_marks) for each in chat.utterances()]
    assert found == [("INV", (100, 600)), ("PAR", (900, 5600)), ("PAR", (3_600_000, 3_601_000))]
    assert chat.words()[-3:] == ["He", "falls", "."]


def test_praat_opens_our_textgrid_even_with_words_that_overlap_or_have_no_length(read, tmp_path):
    words = (Word('"男孩"', 0, 0, P), Word("b", 0, 2, P), Word("c", 1.5, 3, P))
    _, content = render_transcript(Transcript("zh", "", words), "a", "textgrid")
    (tmp_path / "a.TextGrid").write_text(content, encoding="utf-8")
    grid = parselmouth.read(str(tmp_path / "a.TextGrid"))
    labels = [parselmouth.praat.call(grid, "Get label of interval", 2, n) for n in (1, 2, 3)]
    assert labels == ['"男孩"', "b", "c"]
    found = read(*render_transcript(SAMPLE, "a", "textgrid"))
    assert (found.text, found.pauses, found.flags) == (SAMPLE.text, SAMPLE.pauses, SAMPLE.flags)


def test_subtitles_are_timed_and_name_the_interviewer():
    assert render_transcript(SAMPLE, "a", "srt")[1].split("\n\n") == [
        "1\n00:00:00,100 --> 00:00:00,600\nInterviewer: Ready?",
        '2\n00:00:01,000 --> 00:00:05,500\nUm, the boy says "no".',
        "3\n01:00:00,000 --> 01:00:01,000\nHe falls",
        "",
    ]


@pytest.mark.parametrize("format", READABLE)
def test_silence_can_be_written_and_reads_back_as_no_words(read, format):
    with pytest.raises(RecordingError, match="holds no words"):
        read(*render_transcript(Transcript(None, ""), "a", format))


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="give json, cha, textgrid, srt, txt"):
        render_transcript(SAMPLE, "a", "docx")


JUNK = st.text('"\x15_*%@&<>[](){}:,.+-019ex \t\n', max_size=6) | st.text(max_size=3)


@pytest.mark.parametrize("format", READABLE)
@settings(max_examples=150)
@given(
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), JUNK), max_size=3),
    cut=st.booleans(),
)
def test_a_damaged_file_gives_a_transcript_or_a_reason(read, format, edits, cut):
    ending, content = render_transcript(SAMPLE, "a", format)
    for share, length, junk in edits:
        place = int(share * len(content))
        content = content[:place] + junk + content[place + length :]
    with contextlib.suppress(RecordingError):
        found = read(ending, content, 2.0 * cut)
        assert all(render_transcript(found, "a", each)[1] for each in FORMATS)
