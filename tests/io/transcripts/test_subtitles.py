import pytest

from pictale.errors import RecordingError

MEETING = """WEBVTT

NOTE made up

a-1
00:01.000 --> 00:04.000 align:start
<v.loud Examiner>What do you <b>see</b>?</v>
<v Name>Salt &amp; pepper

0:0:5.0 --> 0:0:6.5
<v Name>on a <00:00:05.500>table.</v>

00:00:07.000 --> 00:00:08.000
A cat.
"""
SUBRIP = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:03,000 --> 00:00:04,000\n{}\n"


def test_a_sentence_goes_on_over_cues_and_a_voice_until_the_next(read):
    turns = read(".vtt", MEETING).turns
    assert [(x.speaker, x.start, x.end, len(x.words)) for x in turns] == [
        ("interviewer", 1, 4, 4),
        ("participant", 1, 6.5, 5),
        ("participant", 7, 8, 2),
    ]


@pytest.mark.parametrize(
    "cues",
    [
        ("Interviewer: Go\non.", "A boy."),
        ("<i>[Examiner] Go on.</i>", "[Patient] A boy."),
        ("[music]", '<font color="red">A boy.</font>'),
    ],
)
def test_subrip_names_its_speakers_as_a_text_does(read, cues):
    assert read(".srt", SUBRIP.format(*cues)).text == "A boy."


@pytest.mark.parametrize(
    ("ending", "content", "reason"),
    [
        (".vtt", MEETING.replace("07.000", "07,000"), "without times that can be read: 'A cat.'"),
        (".vtt", MEETING.replace("Examiner", "Someone"), "'Someone', 'Name', and it is unclear"),
        (".vtt", "A boy.", "is not WebVTT"),
        (".srt", "A boy.", "is not SubRip, at 'A boy.'"),
        (
            ".srt",
            SUBRIP.format("a", "b").replace("04,", "01,"),
            "cannot be right, in or after cue 2",
        ),
    ],
)
def test_nothing_is_passed_over(read, ending, content, reason):
    with pytest.raises(RecordingError, match=reason):
        read(ending, content)
