import pytest

from pictale.errors import RecordingError
from pictale.records import Word

WORDS = [(0, 1, "sil"), (1, 1.5, "um"), (1.5, 2, "<noise>"), (2, 3, "男孩")]
PHRASES = [(0, 1, ""), (1, 3, 'he says ""no"" [laughs]')]


def grid(**tiers):
    """Praat's short form."""
    lines = [
        'File type = "ooTextFile"',
        'Object class = "TextGrid"',
        "",
        "0 9 <exists>",
        len(tiers),
    ]
    for name, intervals in tiers.items():
        lines += [f'"IntervalTier" "{name}" 0 9', len(intervals)]
        lines += [f'{start} {end} "{label}"' for start, end, label in intervals]
    return "\n".join(map(str, lines))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_only_tier_of_words_is_the_participants(read, encoding):
    transcript = read(".TextGrid", grid(phones=WORDS, words=WORDS, phrase=PHRASES).encode(encoding))
    assert transcript.words == (
        Word("um", 1, 1.5, "participant"),
        Word("男孩", 2, 3, "participant"),
    )


def test_tiers_named_for_people_give_turns(read):
    transcript = read(".TextGrid", grid(Doctor=[(0, 1, "go on")], Patient=PHRASES, Room=WORDS))
    assert transcript.text == 'he says "no"'
    assert [(x.start, x.speaker) for x in transcript.turns] == [
        (0, "interviewer"),
        (1, "participant"),
    ]
    assert {word.start for word in transcript.words} == {None}


def test_a_cut_keeps_its_own_words(read):
    assert read(".TextGrid", grid(words=WORDS), 0.5, 1.9).text == "um"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (grid(A=WORDS, B=PHRASES), "the speakers 'A', 'B', and it is unclear"),
        (grid(phones=WORDS), "no tier with words"),
        (grid(words=WORDS).rpartition("\n")[0], "is truncated"),
        (grid(words=WORDS).replace("1.5 2 ", "1.5 "), "damaged at line 10"),
        (grid(words=[(2, 1, "um")]), "ends before its start"),
        ("um the boy", "not a TextGrid"),
        (b"ooBinaryFile\x08TextGrid", "Save as text file"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(read, text, reason):
    with pytest.raises(RecordingError, match=reason):
        read(".TextGrid", text)


def test_public_textgrids_are_read_unless_their_tiers_are_unclear(read, shared_data):
    texts, refused = {}, set()
    for path in (shared_data / "formats" / "textgrid").rglob("*.TextGrid"):
        try:
            texts[path.stem] = read(".TextGrid", path.read_bytes()).text
        except RecordingError:
            refused.add(path.stem.removesuffix("_longfile").removesuffix("_elan"))
    assert refused == {"bobby_phones", "textgrid_to_merge", "all_tiers_have_the_same_name"}
    assert len({text for name, text in texts.items() if name.startswith("mary")}) == 1
    assert not any("<" in text for text in texts.values())


def test_the_manifest_can_name_the_participants_tier(read):
    transcript = read(".TextGrid", grid(A=WORDS, B=PHRASES), transcript_speaker="b")
    assert transcript.text == 'he says "no"'
    assert "interviewer" in {word.speaker for word in transcript.words}


def test_one_tier_may_hold_both_speakers_with_their_labels(read):
    assert (
        read(".TextGrid", grid(speech=[(0, 1, "I: Go on."), (1, 2, "P: A boy.")])).text == "A boy."
    )
