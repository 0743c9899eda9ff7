import re
from dataclasses import replace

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
    assert tuple(replace(turn, words=()) for turn in transcript.turns) == (
        Turn(0, 2, "interviewer"),
        Turn(2.5, 4, "participant"),
        Turn(None, None, "interviewer"),
        Turn(60, 62, "participant"),
    )
    assert Word("falls.", 3.5, 4, "participant") in transcript.words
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
    assert read(".cha", DIALOGUE, 3.2, 30).text == "falls."
    assert [word.text for word in read(".cha", DIALOGUE, 30).words] == ["water", "runs?"]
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


def test_the_codes_say_what_each_word_is(read):
    tier = (
        "*PAR:\t&-you_know (..) <a &+g> [//] a boy [/] boy xxx [/] (1:02.5) fell (.) .\n*PAR:\toh ."
    )
    words = read(".cha", tier).words
    assert [(x.text, x.kind) for x in words if x.kind != "word"] == [
        ("you know", "filler"),
        ("g", "fragment"),
    ]
    assert [x.retraced for x in words] == [False, True, True, False, True, False, False, False]
    assert {x.text: x.pauses for x in words if x.pauses} == {
        "a": ("(..)",),
        "fell.": ("(1:02.5)",),
        "oh.": ("(.)",),
    }


def test_an_excluded_utterance_is_left_out(read):
    assert read(".cha", "*PAR:\tis it on ? [+ exc]\n*PAR:\ta boy . [+ gram]").text == "a boy."


@pytest.mark.parametrize("mark", ["\x15", "•", ""])
def test_times_are_times_without_their_marks_and_around_a_fragment(read, mark):
    lines = "*PAR:\ta &+b boy . |100_900|\n%wor:\ta |100_200| boy |500_900| ."
    (turn,) = read(".cha", lines.replace("|", mark)).turns
    assert [(x.text, x.start) for x in turn.words] == [("a", 0.1), ("b", None), ("boy.", 0.5)]
    assert (turn.start, turn.end) == (0.1, 0.9)


def test_an_export_meets_the_rules_of_check(read, render):
    typed = read(
        ".txt", "Um, 2 b- boys (2.5) fall at 3 o'clock. Is <it a> [/] it a T-shirt?", language="en"
    )
    words = (replace(x, start=n, end=n + 1) for n, x in enumerate(typed.words))
    words = (replace(x, kind="filler") if x.text == "Um," else x for x in words)
    lines = re.sub(
        r" \x15.*?\x15", "", render(typed.with_words(words), "cha", "visit 1/a b")[1]
    ).split("\n")
    assert "@Media:\ta b, audio" in lines
    assert [line for line in lines if line[:1] in ("*", "%")] == [
        "*PAR:\t&-Um , two &+b boys (2.5) fall at three o'clock .",
        "%wor:\t&-Um two boys fall at three o'clock .",
        "*PAR:\tIs <it a> [/] it a T-shirt ?",
        "%wor:\tIs it a it a T-shirt ?",
    ]


def test_a_mandarin_export_has_spaces_between_words(read, render):
    content = render(read(".txt", "男孩在拿25块饼干。他摔倒了吗？", language="zh"), "cha")[1]
    assert "*PAR:\t男孩 在 拿 二十五 块 饼干 .\n*PAR:\t他 摔倒 了 吗 ?\n" in content


def test_a_declared_role_outranks_who_says_most(read):
    cast = "@Participants:\tHAR Participant, WIF Partner\n"
    assert read(".cha", f"{cast}*HAR:\ta boy .\n*WIF:\the left his glasses .").text == "a boy."


def test_a_mistyped_code_loses_no_line(read):
    assert read(".cha", "*INV:\tgo on .\nPAR:\ta boy .").text == "a boy."
    with pytest.raises(RecordingError, match=r"\*PRA, who is not in @Participants"):
        read(".cha", "*PAR:\ta boy .\n*PRA:\the falls .")
