from pictale.records import Turn
from pictale.spans import Span
from pictale.transcription.decoding import Hypothesis
from pictale.transcription.utterances import as_transcript
from pictale.transcription.whisper import TimedWord


def heard(pieces, starts=range(99)):
    words = tuple(
        TimedWord(x, Span(at, at + 1)) for x, at in zip(pieces.split("|"), starts, strict=False)
    )
    return as_transcript(Hypothesis(words), None, 0, [Turn(0, 99, "participant")])


def test_whispers_pieces_are_joined_into_words():
    words = heard(" 1|,000| o|'clock| T|-shirt| quelqu|'un.").words
    assert [(x.text, x.start, x.end) for x in words] == [
        ("1,000", 0, 2),
        ("o'clock", 2, 4),
        ("T-shirt", 4, 6),
        ("quelqu'un.", 6, 8),
    ]


def test_mandarin_has_words_and_a_pause_ends_an_utterance_that_has_no_full_stop():
    found = heard("男|孩拿|饼|干,|他|摔|倒了", [0, 1, 2, 3, 6, 7, 8])
    assert [[word.text for word in each] for each in found.utterances] == [
        ["男孩", "拿", "饼干,"],
        ["他", "摔倒", "了"],
    ]


def test_a_pause_does_not_end_a_sentence_that_whisper_punctuated():
    assert len(heard(" Dr.| X| falls.", [0, 5, 9]).utterances) == 1
