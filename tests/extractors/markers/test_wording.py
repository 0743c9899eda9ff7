import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mockups import typed

from pictale.extractors.markers.catalogue import MARKERS, measure
from pictale.extractors.markers.wording import Wording
from pictale.extractors.tokens import tokens
from pictale.records import Turn
from pictale.spans import Span


def markers(text, language="en"):
    """Those that have a value."""
    values = measure(typed(text, language), None)
    named = zip(MARKERS, values, strict=True)
    return {m.name.removeprefix("markers."): v for m, v in named if not math.isnan(v)}


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Um, the b-boy’s... 'falling'!", "en", "um the b boy's falling"),
        ("嗯，男孩在偷饼干。OK", "zh", "嗯 男孩 在 偷 饼干 ok"),
        ("男 孩 在偷 餅 乾", "zh", "男孩 在 偷 饼干"),
        ("A ma\u0303e na\u0303o viu .", "pt", "a mãe não viu"),
        ("Της μητέρας;", "el", "της μητέρας"),
        ("लड़का खा रहा है।", "hi", "लड़का खा रहा है"),
        ("男の子。", "ja", "男 の 子"),
        ("… — !", None, ""),
    ],
)
def test_tokens_are_the_words_as_spoken(text, language, expected):
    assert tokens(text, language) == tuple(expected.split())


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Uh, the boys fell and she's washing the dishes", "en", "boy fall wash dish"),
        ("um the boy's falling and he didn't wash a dish", "en", "boy fall wash dish"),
        ("嗯那个男孩儿和孩子们在偷她的饼干", "zh", "男孩 孩子 偷 饼干"),
        ("e os meninos não encontraram o cachorro", "pt", "menino encontrar cachorro"),
        ("小猫盯著小鸟", "zh", "小猫 盯 小鸟"),
        ("elas foram pra rua", "pt", "rua"),
        ("το αγόρι της", "el", "αγόρι"),
        ("the boys", None, "the boys"),
    ],
)
def test_content_words_are_dictionary_forms_without_the_grammar(text, language, expected):
    assert Wording(typed(text, language)).lemmas() == tuple(expected.split())


def test_ten_english_words_and_two_fillers():
    found = markers("Um, she's got, uh, the the coo- cookie thing I don't know")
    expected = {
        "word_count": 10,
        "filler_rate": 20,
        "repetition_rate": 10,
        "restart_rate": 10,
        "doubt_rate": 10,
        "pronoun_share": 0.2,
        "function_word_share": 0.5,
        "vague_word_share": 0.1,
        "word_length": 3.6,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_eight_mandarin_words_of_eleven_syllables():
    found = markers("嗯，他他好像在偷饼饼干东西。", "zh")
    expected = {"word_count": 8, "pronoun_share": 2 / 8, "vague_word_share": 1 / 8}
    expected |= dict.fromkeys(
        ["filler_rate", "repetition_rate", "restart_rate", "doubt_rate"], 100 / 11
    )
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "language", "count"),
    [
        ("no no no", "en", 2),
        ("the boy, um, the boy is", "en", 1),
        ("on the... on the stool", "en", 1),
        ("He is on the stool. The stool tips.", "en", 0),
        ("妈妈慢慢走", "zh", 0),
    ],
)
def test_repetitions(text, language, count):
    found = markers(text, language)
    assert found["repetition_rate"] * found["word_count"] / 100 == pytest.approx(count)


@pytest.mark.parametrize(("text", "language"), [("the theatre", "en"), ("a amiga", "pt")])
def test_a_function_word_is_no_fragment_of_the_next(text, language):
    assert markers(text, language)["restart_rate"] == 0


def test_word_variety_does_not_fall_with_length_and_needs_a_full_window():
    five = "one two three four five "
    assert markers(five * 5)["moving_ttr"] == pytest.approx(0.2)
    assert markers(five * 50)["moving_ttr"] == pytest.approx(0.2)
    assert "moving_ttr" not in markers(five * 4)


@pytest.mark.parametrize(
    ("plain", "choice", "language"),
    [
        ("the woman and the water", "the matriarch and the faucet", "en"),
        ("孩子的东西", "顽童的器皿", "zh"),
        ("o menino e a casa", "o fedelho e a choupana", "pt"),
    ],
)
def test_choice_words_are_rarer_than_plain_ones(plain, choice, language):
    plain, choice = markers(plain, language), markers(choice, language)
    assert plain["word_frequency"] > choice["word_frequency"] + 1
    assert (plain["rare_word_share"], choice["rare_word_share"]) == (0, 1)


NEUTRAL = {"word_count", "word_length", "repetition_rate"}
LISTED = {"restart_rate", "word_frequency", "rare_word_share", "common_word_share"}


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("um il bambino vede un cane", "it", NEUTRAL | LISTED),
        ("en gutt spiser kake", "no", NEUTRAL | LISTED),
        ("die seun eet water", "af", NEUTRAL),
        ("um the boy", None, NEUTRAL),
        ("ここに男の子", "ja", {"word_count"}),
    ],
)
def test_another_language_gets_only_what_is_sound_for_it(text, language, expected):
    in_any = {"different_words", "utterance_count", "utterance_length", "fluent_run"}
    assert set(markers(text, language)) - {"different_function_words"} == expected | in_any


@pytest.mark.parametrize("text", ["", " ... "])
def test_a_transcript_without_words_has_no_values(text):
    transcript = typed(text, "en", turns=(Turn(0, 5, "participant"),))
    assert np.isnan(measure(transcript, Span(0, 5))).all()


def test_fillers_alone_are_no_words():
    assert {k: x for k, x in markers("um, uh").items() if x} == {"um_share": 0.5}
    assert markers("um, uh")["word_count"] == 0


@given(st.text() | st.text("um he's 嗯他饼干の3.-"), st.sampled_from(["en", "zh", "el", None]))
def test_any_text_gives_possible_values(text, language):
    found = markers(text, language)
    assert all(0 <= value < math.inf for value in found.values())
    assert all(value <= 1 for name, value in found.items() if name.endswith("share"))
    assert len(Wording(typed(text, language)).lemmas()) <= found.get("word_count", 0)


@given(st.lists(st.sampled_from(["", " "]), min_size=9, max_size=9))
def test_spaces_in_mandarin_change_nothing(spaces):
    text = "小男孩在厨房偷饼干"
    spaced = "".join(map(str.__add__, text, spaces, strict=True))
    assert markers(spaced, "zh") == markers(text, "zh")


def test_the_fillers_of_real_speech_are_counted(shared_data):
    found = markers((shared_data / "fillers" / "cold_corpus.txt").read_text(encoding="utf-8"))
    assert found["filler_rate"] * found["word_count"] / 100 == pytest.approx(5)


def test_coded_fillers_are_no_words():
    found = markers("&-well the boy &-you_know takes &-like a &-eeto cookie.")
    assert (found["word_count"], found["filler_rate"]) == (5, 80)


@pytest.mark.parametrize(
    ("digits", "words", "language"),
    [
        ("2 boys, the 3rd in 1999", "two boys, the third in nineteen ninety-nine", "en"),
        ("1,000 or 2.5", "one thousand or two point five", "en"),
        ("25个人", "二十五个人", "zh"),
        ("1.000 ou 16", "mil ou dezasseis", "pt"),
    ],
)
def test_a_number_counts_as_it_is_spoken(digits, words, language):
    assert markers(digits, language) == markers(words, language)
