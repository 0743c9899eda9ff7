"""An edit is never lost, in whichever copy of the words it is made."""

import json
import re

import pytest

from pictale.errors import RecordingError
from pictale.records import Transcript, Turn, Word

P = "participant"
WORDS = tuple(Word(x, n, n + 0.5, P) for n, x in enumerate(["A", "toy", "falls.", "He", "cries."]))
SAMPLE = Transcript("en", (Turn(0, 4.5, P, WORDS),))
EDITS = {
    "boy": "A boy falls.",
    "big boy": "A big boy falls.",
    "": "A falls.",
    "toy,": "A toy, falls.",
}


def edited(content, *texts):
    """With each copy of "toy" retyped in turn."""
    rest = iter(texts)
    return re.sub("toy", lambda _: next(rest), content)


def without_checksums(content):
    return re.sub(r"\b(?=\d*[a-f])[0-9a-f]{8}\b|(?<=[ \"])\d{8}\b", "", content)


@pytest.mark.parametrize("format", ["json", "textgrid", "eaf"])
@pytest.mark.parametrize("text", EDITS)
def test_an_edit_counts_in_either_copy_or_in_both(read, render, format, text):
    ending, content = render(SAMPLE, format)
    for texts in ((text, "toy"), ("toy", text), (text, text)):
        found = read(ending, edited(content, *texts))
        assert found.text == f"{EDITS[text]} He cries."
        assert (found.words[0], found.words[-3:]) == (WORDS[0], WORDS[-3:])
        assert text != "boy" or found.words[1] == Word("boy", 1, 1.5, P)


@pytest.mark.parametrize("format", ["json", "textgrid", "eaf", "cha"])
def test_two_edits_that_disagree_are_refused_with_both(read, render, format):
    ending, content = render(SAMPLE, format)
    with pytest.raises(RecordingError, match=r"has 'A boy falls.*has 'A girl falls"):
        read(ending, edited(content, "boy", "girl"))


@pytest.mark.parametrize("format", ["json", "textgrid", "eaf"])
def test_without_checksums_only_spacing_and_punctuation_may_differ(read, render, format):
    ending, content = render(SAMPLE, format)
    assert read(ending, without_checksums(edited(content, "to-y,", "toy"))).words[1].start == 1
    with pytest.raises(RecordingError, match=r"has 'A boy falls.*has 'A toy falls"):
        read(ending, without_checksums(edited(content, "boy", "toy")))


def test_in_chat_the_main_tier_counts_and_an_edit_to_wor_alone_is_refused(read, render):
    ending, content = render(SAMPLE, "cha")
    assert read(ending, edited(content, "boy", "toy")).words[1] == Word("boy", 1, 1.5, P)
    with pytest.raises(RecordingError, match="Correct the main tier"):
        read(ending, edited(content, "toy", "boy"))


def test_an_utterance_that_is_erased_in_praat_is_gone(read, render):
    ending, content = render(SAMPLE, "textgrid")
    assert read(ending, content.replace('"A toy falls."', '""')).text == "He cries."


def test_an_edited_json_is_a_corrected_one(read, render):
    ending, content = render(SAMPLE, "json")
    assert read(ending, edited(content, "boy", "toy")).source == "corrected"


def first_release(text, pieces, **more):
    words = [{"text": x, "start": n, "end": n + 1, "speaker": P} for n, x in enumerate(pieces)]
    return json.dumps({"format": 1, "text": text, "words": words, **more})


@pytest.mark.parametrize(
    ("text", "pieces", "words"),
    [
        (
            "At 1,000 o'clock",
            "At 1 ,000 o 'clock",
            [("At", 0, 1), ("1,000", 1, 3), ("o'clock", 3, 5)],
        ),
        (
            "男孩拿着饼干",
            "男 孩拿 著 餅 乾",
            [("男孩", 0, 1.5), ("拿", 1.5, 2), ("着", 2, 3), ("饼干", 3, 5)],
        ),
        ("a [clears throat] boy", "a [clears throat] boy", [("a", 0, 1), ("boy", 3, 4)]),
        (None, "a boy", [("a", 0, 1), ("boy", 1, 2)]),
        ("a boy", "", [("a", None, None), ("boy", None, None)]),
    ],
)
def test_json_of_the_first_release_opens_with_whole_words(read, text, pieces, words):
    found = read(".json", first_release(text, pieces.split()))
    assert [(x.text, x.start, x.end) for x in found.words] == words
