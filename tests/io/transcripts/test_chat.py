import pytest

from pictale.errors import RecordingError
from pictale.records import Turn, Word

DIALOGUE = """@UTF8
@Begin
@Languages:\tzho, eng
@Participants:\tSUB Subject, EXP Investigator, HUS Partner
*EXP:\tplease tell me all that you see here . \x150_2000\x15
*SUB:\ta boy
\tfalls . \x152500_4000\x15
%mor:\tnot|even close
\tat|all .
%wor:\ta \x152500_2700\x15 boy \x152700_3100\x15 falls \x153500_4000\x15 .
*HUS:\tyes .
*SUB:\twater runs ? \x1560000_62000\x15
@End
"""


@pytest.mark.parametrize(
    ("tier", "text"),
    [
        ("&uh &-um the &+b boy .", "uh um the b boy."),
        ("<the boy> [/] the boy [//] girl .", "the boy the boy girl."),
        ("no [x 3] <oh dear> [x 2] !", "no no no oh dear oh dear!"),
        ("he's gonna [: going to] fall [* s:r] . [+ gram]", "he's gonna fall."),
        ("&=laughs well (.) 0is xxx it (1.5) &*INV:mhm +...", "well it."),
        (
            "+< (be)cause ice+cream o:n wa^ter goo@n , okay@s:eng$n ?",
            "because ice cream on water goo, okay?",
        ),
        ("⌈2 it's ⌉2 °very° ta↑ll.", "it's very tall."),
        ("&-嗯 男孩 [/] 男孩 在 拿 饼干 。", "嗯男孩男孩在拿饼干。"),
    ],
)
def test_words_stay_as_spoken_and_codes_go(read, tier, text):
    assert read(".cha", f"*PAR:\t{tier}").text == text


def test_without_par_the_participant_speaks_most_and_is_not_the_investigator(read):
    transcript = read(".cha", DIALOGUE)
    assert (transcript.language, transcript.text) == ("zh", "a boy falls. water runs?")
    assert transcript.turns == (
        Turn(0, 2, "interviewer"),
        Turn(2.5, 4, "participant"),
        Turn(None, None, "interviewer"),
        Turn(60, 62, "participant"),
    )
    assert Word("falls", 3.5, 4, "participant") in transcript.words
    assert Word("water", None, None, "participant") in transcript.words


def test_par_is_the_participant_however_little_they_say(read):
    assert read(".cha", DIALOGUE.replace("HUS", "PAR")).text == "yes."


@pytest.mark.parametrize(
    "text",
    [DIALOGUE.replace("\n", "\r\n"), "\ufeff" + DIALOGUE, DIALOGUE.replace("\t", "    ")],
    ids=["CRLF", "byte-order mark", "spaces"],
)
def test_the_way_it_was_saved_changes_nothing(read, text):
    assert read(".CHA", text) == read(".cha", DIALOGUE)


def test_a_cut_keeps_its_own_words(read):
    assert read(".cha", DIALOGUE, 0, 30).text == "a boy falls."
    assert read(".cha", DIALOGUE, 3.2, 30).text == "falls"
    assert [word.text for word in read(".cha", DIALOGUE, 30).words] == ["water", "runs"]
    with pytest.raises(RecordingError, match="no words in the cut"):
        read(".cha", DIALOGUE, 100, 200)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (DIALOGUE.partition("*HUS")[0], "is truncated"),
        ("the boy falls", "is not CHAT"),
        ("*PAR:\txxx &=coughs .", "holds no words"),
        ("*INV:\tanything else ?", "holds no words by the participant"),
        (DIALOGUE.encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(read, text, reason):
    with pytest.raises(RecordingError, match=f"said.cha {reason}"):
        read(".cha", text)


def test_talkbanks_test_files_are_read_unless_the_participant_has_no_words(read, shared_data):
    paths = list((shared_data / "formats" / "chat").glob("*.cha"))
    reasons = []
    for path in paths:
        try:
            assert not set(read(".cha", path.read_bytes()).text) & set("[]<>&@+()\x15")
        except RecordingError as error:
            reasons.append(str(error))
    assert (len(paths), len(reasons)) == (341, 30)
    assert all("holds no words" in reason for reason in reasons)
