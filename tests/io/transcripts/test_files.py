"""What holds for every format: it reads back, other tools open it, and damage gives a reason."""

import contextlib
import json
from dataclasses import replace

import parselmouth
import pylangacq
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pictale.errors import InputError, RecordingError
from pictale.extractors.markers.catalogue import MARKERS, measure
from pictale.io.transcripts import FORMATS
from pictale.records import Transcript, Turn, Word
from pictale.spans import Flag, Span
from pictale.text.fillers import is_filler
from pictale.text.words import letters

P, INV = "participant", "interviewer"
SENTENCE = ["Um,", "the", "boy", "says", '"no".']
SAMPLE = Transcript(
    "en",
    (
        Turn(0.1, 0.6, INV, (Word("Ready?", 0.1, 0.6, INV),)),
        Turn(0.9, 5.6, P, tuple(Word(x, 1 + n, 1.5 + n, P) for n, x in enumerate(SENTENCE))),
        Turn(3600, 3601, P, (Word("He", 3600, 3600.25, P), Word("falls", 3600.25, 3601, P))),
    ),
    (Span(1.5, 2),),
    (Flag("repetition", 2, 4),),
)
VOCABULARY = {
    "en": "um the the boy's é T-shirt 0 3.5 1,000 007 a.m. falls. falls? well, b- uh, says:",
    "zh": "嗯， 男孩 男孩 拿 饼干。 饼干？ 了 25 cookie 呃",
}


@st.composite
def transcripts(draw):
    """With times for everything, for the turns alone, or for nothing."""
    language = draw(st.sampled_from(list(VOCABULARY)))
    timed = draw(st.sampled_from([("words", "turns"), ("turns",), ()]))
    turns, pauses, now = [], [], 0
    for speaker in [*draw(st.lists(st.sampled_from([P, INV]), max_size=4)), P]:
        first, words = (now := now + draw(st.integers(0, 2000))), []
        for text in draw(
            st.lists(st.sampled_from(VOCABULARY[language].split()), min_size=1, max_size=6)
        ):
            start = now + draw(st.integers(0, 500))
            if words and speaker == P and start - now >= 250 and "words" in timed:
                pauses.append(Span(now / 1000, start / 1000))
            now = start + draw(st.integers(1, 500))
            times = (start / 1000, now / 1000) if "words" in timed else (None, None)
            kind = "filler" if text == "well," or is_filler(text, language) else "word"
            marks = draw(st.sampled_from([(), (), ("(..)",), ("(1.5)",)])) * (not timed)
            retraced = text.isalpha() and draw(st.booleans())
            words.append(
                Word(text, *times, speaker, "fragment" if text == "b-" else kind, retraced, marks)
            )
        times = (first / 1000, now / 1000) if timed else (None, None)
        turns.append(Turn(*times, speaker, tuple(words)))
    return Transcript(language, tuple(turns), tuple(pauses))


def markers(transcript, language):
    words = (
        replace(x, kind="filler") if is_filler(x.text, language) else x for x in transcript.words
    )
    return measure(replace(transcript.with_words(words), language=language), None)


@given(transcript=transcripts())
def test_json_reads_back_whole(read, render, transcript):
    assert read(*render(transcript, "json")) == transcript


@pytest.mark.parametrize("format", ["cha", "textgrid", "eaf"])
@settings(max_examples=150)
@given(transcript=transcripts())
def test_an_export_that_comes_back_gives_the_same_markers(read, render, format, transcript):
    # CHAT has no time for a fragment, which matters where one opens or ends a turn.
    edges = [x for turn in transcript.turns for x in (turn.words[0], turn.words[-1])]
    assume(format != "cha" or not any(x.kind == "fragment" and x.end for x in edges))
    found = read(*render(transcript, format))
    assert found.language == transcript.language
    assert markers(found, found.language) == pytest.approx(
        markers(transcript, found.language), nan_ok=True
    )


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=150)
@given(transcript=transcripts())
def test_every_format_keeps_the_markers_of_words_and_what_was_retraced(
    read, render, format, transcript
):
    found, names = read(*render(transcript, format)), [x.name for x in MARKERS]
    of_words = slice(names.index("markers.filler_rate"), names.index("markers.fluent_run"))
    one, other = (markers(each, transcript.language)[of_words] for each in (found, transcript))
    assert one == pytest.approx(other, nan_ok=True)
    retraced = ["".join(x.text for x in each.words if x.retraced) for each in (found, transcript)]
    assert letters(retraced[0]) == letters(retraced[1])


def test_utterances_without_word_times_stay_apart_from_format_to_format(read, render):
    first = read(".cha", "*PAR:\ta boy . \x150_900\x15\n*PAR:\the falls down . \x152000_3000\x15")
    last = first
    for format in ("json", "textgrid", "eaf", "cha"):
        last = read(*render(last, format))
    assert last == first
    assert len(last.turns) == 2


def test_json_is_the_documented_shape(read, render):
    ending, content = render(SAMPLE, "json")
    found = json.loads(content)
    assert list(found)[:7] == ["format", "language", "text", "words", "turns", "pauses", "flags"]
    assert found["words"][0] == {"text": "Ready?", "start": 0.1, "end": 0.6, "speaker": INV}
    assert read(ending, content).source == "automatic"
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


def test_pylangacq_opens_our_chat(render):
    chat = pylangacq.CHAT.from_strs([render(SAMPLE, "cha")[1]])
    found = [(each.participant, each.time_marks) for each in chat.utterances()]
    assert found == [("INV", (100, 600)), ("PAR", (900, 5600)), ("PAR", (3_600_000, 3_601_000))]
    assert chat.words()[-3:] == ["He", "falls", "."]


def test_praat_opens_our_textgrid_even_with_words_that_overlap_or_have_no_length(
    read, render, tmp_path
):
    words = (Word('"男孩"', 0, 0, P), Word("b", 0, 2, P), Word("c", 1.5, 3, P))
    _, content = render(Transcript("zh", (Turn(0, 3, P, words),)), "textgrid")
    (tmp_path / "a.TextGrid").write_text(content, encoding="utf-8")
    grid = parselmouth.read(str(tmp_path / "a.TextGrid"))
    labels = [parselmouth.praat.call(grid, "Get label of interval", 2, n) for n in (1, 2, 3)]
    assert labels == ['"男孩"', "b", "c"]
    found = read(*render(SAMPLE, "textgrid"))
    assert (found.text, found.pauses, found.flags) == (SAMPLE.text, SAMPLE.pauses, SAMPLE.flags)


def test_subtitles_are_timed_and_name_the_interviewer(render):
    assert render(SAMPLE, "srt")[1].split("\n\n") == [
        "1\n00:00:00,100 --> 00:00:00,600\nInterviewer: Ready?",
        '2\n00:00:01,000 --> 00:00:05,500\nUm, the boy says "no".',
        "3\n01:00:00,000 --> 01:00:01,000\nHe falls.",
        "",
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_silence_can_be_written_and_reads_back_as_no_words(read, render, format):
    with pytest.raises(RecordingError, match="holds no words"):
        read(*render(Transcript(None), format))


def test_an_unknown_format_is_refused(render):
    with pytest.raises(InputError, match="give json, cha, textgrid, eaf, srt, txt"):
        render(SAMPLE, "docx")


JUNK = st.text('"\x15_*%@&<>[](){}:,.+-019ex \t\n', max_size=6) | st.text(max_size=3)


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=150)
@given(
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), JUNK), max_size=3),
    cut=st.booleans(),
)
def test_a_damaged_file_gives_a_transcript_or_a_reason(read, render, format, edits, cut):
    ending, content = render(SAMPLE, format)
    for share, length, junk in edits:
        place = int(share * len(content))
        content = content[:place] + junk + content[place + length :]
    with contextlib.suppress(RecordingError):
        found = read(ending, content, 2.0 * cut)
        assert all(render(found, each)[1] for each in FORMATS)
