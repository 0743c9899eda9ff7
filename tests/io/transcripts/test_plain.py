import pytest

from pictale.errors import RecordingError


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("\ufeffum, the boy\r\n\r\n  falls. [laughs] (3 seconds)\r\n", "um, the boy falls."),
        ("the boy’s\u00a0cafe\u0301", "the boy's café"),
        ("she says: stop\nat 10:30 (or so)", "she says: stop at 10:30 (or so)"),
        (
            "Interviewer: Go on.\nPlease.\nPATIENT : A boy.\nHe falls.\nINV: Good.",
            "A boy. He falls.",
        ),
        ("医生：请说。\n患者：男孩在拿饼干。\n他摔倒了。", "男孩在拿饼干。他摔倒了。"),
    ],
)
def test_only_the_participants_words_are_the_text(read, content, text):
    assert read(".txt", content).text == text


def test_unspaced_chinese_is_counted_by_character(read):
    words = [word.text for word in read(".txt", "嗯，男孩拿cookie了。").words]
    assert words == ["嗯，", "男", "孩", "拿", "cookie", "了。"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("Speaker 1: Go on.\nSpeaker 2: A boy.", "Speaker 1, Speaker 2, and it is unclear who"),
        (" \n", "holds no words"),
        ("café".encode("cp1252"), "Save it again as UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(read, content, reason):
    with pytest.raises(RecordingError, match=reason):
        read(".txt", content)
