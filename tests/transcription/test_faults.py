from pictale.spans import Span
from pictale.transcription.faults import find_faults, loops
from pictale.transcription.fillers import with_fillers
from pictale.transcription.whisper import TimedWord


def spoken(text, start=0.0, each=0.3):
    return [
        TimedWord(f" {word}", Span(start + i * each, start + (i + 1) * each))
        for i, word in enumerate(text.split())
    ]


def kinds(words, speech):
    return [fault.kind for fault in find_faults(words, speech)]


def test_a_speakers_own_repetitions_are_no_fault():
    words = spoken("the the the boy is the boy is words words words words words")
    assert kinds(words, (Span(0, 4),)) == []


def test_a_loop_is_found_from_its_third_round():
    words = spoken("so then " + "the boy is, " * 6)
    assert loops(words) == [range(8, 20)]
    assert kinds(words, (Span(0, 6),)) == ["repetition"]


def test_words_that_take_no_time_are_invented():
    words = spoken("a jar") + spoken("please subscribe to my channel", 0.6, each=0.0)
    assert kinds(words, (Span(0, 0.6),)) == ["invented_words"]


def test_speech_is_missed_after_the_last_word_and_under_a_stretched_one():
    assert kinds(spoken("a jar"), (Span(0, 5),)) == ["missed_speech"]
    assert kinds(spoken("a jar", each=3), (Span(0, 6),)) == ["missed_speech"] * 2
    assert kinds([], (Span(0, 5),)) == ["missed_speech"]


def test_neither_silence_nor_a_long_filler_is_missed_speech():
    assert kinds(spoken("a jar", each=3), (Span(2.5, 3), Span(5.5, 6))) == []
    assert kinds(spoken("um", each=2), (Span(0, 2),)) == []


def test_a_second_reading_keeps_the_fillers_of_the_first():
    first = spoken("the um boy uh")
    second = [
        TimedWord(" the", Span(0, 0.3)),
        TimedWord(" boy", Span(0.3, 0.9)),
        *spoken("uh falls", 0.9),
    ]
    assert with_fillers(second, first) == (
        *first[:2],
        TimedWord(" boy", Span(0.6, 0.9)),
        *second[2:],
    )
