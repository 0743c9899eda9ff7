import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mockups import typed

from pictale.extractors.markers.catalogue import MARKERS, measure
from pictale.extractors.markers.repairs import find_repairs, fluent_words, sentences
from pictale.extractors.markers.utterances import utterances_of
from pictale.io.transcripts import read_transcript
from pictale.records import Recording
from pictale.spans import Span


def markers(transcript, window=None):
    named = zip(MARKERS, measure(transcript, window), strict=True)
    return {m.name.removeprefix("markers."): v for m, v in named if not math.isnan(v)}


def coded(tmp_path, *lines):
    (path := tmp_path / "a.cha").write_text("".join(f"*PAR:\t{line}\n" for line in lines))
    return read_transcript(Recording("a", transcript_file=path, language="en"))


@pytest.mark.parametrize(
    ("text", "language", "fluent", "revisions"),
    [
        ("He is he was falling", "en", "he was falling", 1),
        ("the boy take takes a the cookie", "en", "the boy takes the cookie", 2),
        ("she washes the um the the dishes", "en", "she washes the dishes", 0),
        ("on the table on the floor", "en", "on the floor", 1),
        ("he climbs and he falls", "en", "he climbs and he falls", 0),
        ("a dog, a cat, a bird", "en", "a dog a cat a bird", 0),
        ("he climbs, he falls", "en", "he climbs he falls", 0),
        ("I think I see a boy", "en", "i think i see a boy", 0),
        ("das ist das Kind", "de", "das ist das kind", 0),
        ("ella lo ve", "es", "ella lo ve", 0),
        ("他她在洗碗", "zh", "她 在 洗碗", 1),
        (
            "ela elas vão a uma casa para ver para lá",
            "pt",
            "elas vão a uma casa para ver para lá",
            1,
        ),
    ],
)
def test_a_revision_begins_again_with_a_rough_copy(text, language, fluent, revisions):
    transcript = typed(text, language)
    assert fluent_words(transcript) == [fluent.split()]
    assert find_repairs(utterances_of(transcript), language).revisions == revisions


def test_a_coded_transcript_gives_what_it_codes(tmp_path):
    found = markers(coded(tmp_path, "the <cat sits> [//] dog lies [/] lies .", "he is he was ."))
    assert (found["revision_rate"], found["repetition_rate"]) == (10, 10)
    assert (found["utterance_count"], found["utterance_length"]) == (2, 3.5)


def test_marked_pauses_are_placed(tmp_path):
    found = markers(
        coded(
            tmp_path,
            "the (1.0) boy takes (.) a cookie .",
            "(3.0) she (...) &-um washes the dishes .",
        )
    )
    assert found["pauses_within"] == pytest.approx(100 * 3 / 9)
    assert found["pauses_between"] == pytest.approx(100 / 9)
    assert found["long_pauses"] == pytest.approx(100 * 2 / 9)
    assert found["pauses_before_content"] == pytest.approx(2 / 5)
    assert found["pause_length_between"] == 3
    assert "pause_length_within" not in found
    assert found["fluent_run"] == pytest.approx(9 / 5)
    assert (found["different_words"], found["different_function_words"]) == (8, 3)


@pytest.mark.parametrize(
    ("text", "language"), [("a boy falls. she waits.", "en"), ("他 拿 饼干。她 洗碗。", "zh")]
)
def test_measured_pauses_are_placed(text, language):
    transcript, starts = typed(text, language), [0, 1, 1.5, 4.5, 5]
    words = (
        replace(x, start=t, end=t + 0.5) for x, t in zip(transcript.words, starts, strict=True)
    )
    timed = replace(transcript.with_words(words), pauses=(Span(0.5, 1), Span(2, 4.5)))
    found = markers(timed, Span(0, 6))
    assert (found["pause_length_within"], found["pause_length_between"]) == (0.5, 2.5)
    assert found["pauses_before_content"] == pytest.approx(1 / 3)
    assert found["pauses_within"] == found["pauses_between"] == found["long_pauses"]


def test_what_a_transcript_does_not_show_is_not_measured():
    found = markers(typed(" ".join(f"word{letter * n}" for n in range(1, 30) for letter in "ab")))
    assert not {"pauses_within", "utterance_length", "um_share"} & found.keys()


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("um the boy uh hmm er runs fast", "en"),
        ("嗯，他呃在跑", "zh"),
        ("ahn um menino eh corre bem", "pt"),
        ("em el niño eh corre bien", "es"),
        ("εμ το αγόρι εε τρέχει γρήγορα", "el"),
        ("hum l'enfant euh a eu peur", "fr"),
        ("ähm er äh läuft um sie", "de"),
    ],
)
def test_each_language_has_its_fillers_and_function_words(text, language):
    found = markers(typed(text, language))
    assert found["um_share"] == 0.5
    assert found["word_count"] == (3 if language == "zh" else 4)
    assert 0 < found["function_word_share"] < 1


def test_prose_is_the_same_whoever_typed_it():
    assert sentences(typed("UM, well... I'm, I'm HERE! so do i")) == ["Well I'm here.", "So do I."]


@given(
    st.lists(st.sampled_from(["he", "she", "the", "a", "um", "boy", "boys", "and", "go.", "3,"]))
)
def test_fluent_speech_is_a_part_of_what_was_said_and_keeps_its_last_word(words):
    transcript = typed(" ".join(words))
    for said, kept in zip(utterances_of(transcript), fluent_words(transcript), strict=True):
        rest = iter(token.text for token in said)
        assert all(word in rest for word in kept)
        assert kept[-1] == said[-1].text


def test_repairs_that_are_found_follow_those_that_transcribers_coded(shared_data):
    counts = []
    for path in sorted((shared_data / "learners" / "chat").glob("*.cha")):
        transcript = read_transcript(Recording("a", transcript_file=path, language="en"))
        stripped = transcript.with_words(
            replace(x, retraced=False, pauses=()) for x in transcript.words
        )
        found = find_repairs(utterances_of(stripped), "en")
        said = "".join(x for x in path.read_text("utf-8").splitlines() if x.startswith("*PAR"))
        counts.append((said.count("[/]"), found.repetitions, said.count("[//]"), found.revisions))
    correlations = np.corrcoef(np.transpose(counts))
    assert correlations[0, 1] > 0.9
    assert correlations[2, 3] > 0.7
