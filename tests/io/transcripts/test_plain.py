"""Typed transcripts. All the dialogues here are made up."""

import contextlib
import io

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pictale.errors import RecordingError
from pictale.text.words import letters

SAID = "Well, a girl is, uh, flying a kite. It is stuck."
TURNS = ["What is going on here?", "Well, a girl is, uh, flying a kite.", "Go on.", "It is stuck."]
LAYOUTS = [
    *("{who}: {text}", "{who} : {text}", "{who}:{text}", "{who}：{text}", "*{who}:\t{text}"),
    *("{who}:\n{text}", "{who}\n{text}\n", "{who}\n\n{text}\n", "**{who}:** {text}"),
    *("[{who}] {text}", "[{who}]: {text}", "({who}) {text}", "<{who}> {text}", "【{who}】{text}"),
    *("{who} - {text}", "{who} – {text}", "{who}—{text}", "{who} -- {text}", "{who}\t{text}"),
    *("{n}. {who}: {text}", "{n}) {who} - {text}", "{n}\t{who}\t{text}", "- {who}: {text}"),
    *(">> {who}: {text}", "| {who} | {text} |", "{who}: {text} #00:00:0{n}-5#"),
    *("[00:0{n}] {who}: {text}", "0:0{n} {who}: {text}", "00:00:0{n} - {who}: {text}"),
    *("{who} (0:0{n}): {text}", "{who} [00:00:0{n}]: {text}", "{who}: [00:0{n}] {text}"),
    *("{who}: 00:0{n} {text}", "{who} 0:0{n}\n{text}\n", "{who} (00:0{n}):\n{text}"),
    *("00:00:0{n} {who}\n{text}", "00:00:0{n}\n{who}\n{text}", "[{who}] 10:00:0{n}\n{text}\n"),
    *("{who}  10:1{n} AM\n{text}", "{who} 00:0{n} {text}", "{who} | 00:0{n}\n{text}"),
    "{who}\t00:00:0{n}.000\t00:00:0{n}.900\t{text}",
    "{who}\t{who}\t00:00:0{n}.000\t{n}.0\t00:00:0{n}.900\t{n}.9\t{text}",
    "{n}.00\t{n}.90\t{who}: {text}",
    *("{n}、{who}：{text}", "[03/05/2021, 10:15:0{n}] {who}: {text}", "[overlap] {who}: {text}"),
    *("{who} ([00:0{n}](https://example.org/?t={n})):\n{text}", "{who} ({n}.1s - {n}.9s): {text}"),
    "0:0:{n}.020 --> 0:0:{n}.550\n{who}\n{text}\n",
    "[{n}.00s -> {n}.90s] {who}: {text}",
    "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{who}: {text}\n",
]
CASTS = [
    *(("Interviewer", "Participant"), ("INV", "PAR"), ("Examiner 2", "Patient 0417")),
    *(("Research Assistant", "Subject"), ("Dr. Y", "Participant"), ("Interviewer", "Given Name")),
    *(("主试", "被试"), ("Entrevistadora", "Participante"), ("I", "P"), ("Q", "A")),
]
HEADERS = [
    "",
    "Kite picture, S204, AD group\n\n",
    "TRANSCRIPT\n==========\n",
    "ID: S204\nGroup: AD\nDate: 3 May 2021\n\n",
    "Participant: S204\nInterviewer: Given Name\nDuration: 01:12\n\n",
    "Participant ID: 204\nNotes: The hearing aid was off.\n",
]
SAVINGS = [
    str,
    str.upper,
    str.lower,
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\n\n"),
    lambda text: "  " + text.replace("\n", " \n  "),
    lambda text: text.replace(" ", "\u00a0"),
    lambda text: text.replace("\t", "    "),
]


def dialogue(layout="{who}: {text}", cast=CASTS[0]):
    lines = (layout.format(n=n + 1, who=cast[n % 2], text=x) for n, x in enumerate(TURNS))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_labels_are_found_however_they_are_set_off(read, layout):
    for cast in CASTS:
        assert read(".txt", dialogue(layout, cast)).text == SAID, cast


@settings(max_examples=400)
@given(*map(st.sampled_from, (LAYOUTS, CASTS, HEADERS, SAVINGS)))
def test_no_header_and_no_way_of_saving_changes_the_words(read, layout, cast, header, saved):
    assert letters(read(".txt", saved(header + dialogue(layout, cast))).text) == letters(SAID)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("cast", [("Speaker 1", "Speaker 2"), ("Given Name", "Other Person"), "AB"])
def test_speakers_without_roles_are_listed_until_the_manifest_names_one(read, layout, cast):
    for saved in SAVINGS:
        with pytest.raises(
            RecordingError, match=f"(?i)'{cast[0]}', '{cast[1]}'.*transcript_speaker"
        ):
            read(".txt", saved(dialogue(layout, cast)))
    assert read(".txt", dialogue(layout, cast), transcript_speaker=cast[1].upper()).text == SAID


@pytest.mark.parametrize(
    ("titles", "row"),
    [
        ("", "{who}\t\t{n}000\t{n}900\t{text}\tkite.eaf"),
        ("", "{n}.0\t{who}\t{text}\t{n}.9"),
        ("", '{n}.0,{n}.9,{who},"{text}"'),
        ("", '"{text}"\t"{who}"'),
        ("Speaker\tText\tNotes\n", "{who}\t{text}\tthe sound is rather clear in this row, {n}"),
        ("| Text | Speaker |\n|---|---|\n", "| {text} | {who} |"),
    ],
)
def test_a_table_gives_its_column_of_speech(read, titles, row):
    assert read(".txt", titles + dialogue(row)).text == SAID


def test_a_table_may_have_a_column_for_each_speaker(read):
    assert read(".txt", "Question\tResponse\n{}\t{}\n{}\t{}".format(*TURNS)).text == SAID


@pytest.mark.parametrize(
    "footer",
    [
        "Recording ends at 02:03",
        "XY, 03/05/2021",
        "Notes\nSeemed tired.",
        "Words: 12\nRater: XY",
        "录音结束",
    ],
)
def test_a_footer_is_left_out_and_told(read, footer):
    found = read(".txt", f"{dialogue(cast=CASTS[5])}\n{footer}")
    assert (found.text, found.left_out) == (
        SAID,
        (f"the footer '{' / '.join(footer.splitlines())}'",),
    )


def test_the_manifest_outranks_a_role_and_may_name_several_labels(read):
    assert read(".txt", dialogue(cast=("P", "Client")), transcript_speaker="client").text == SAID
    three = "Speaker 1: Go on.\nSpeaker 2: A boy.\nSpeaker 3: He falls."
    assert read(".txt", three, transcript_speaker="Speaker 2, Speaker 3").text == "A boy. He falls."
    with pytest.raises(RecordingError, match="none is the transcript_speaker 'Speaker 2'"):
        read(".txt", "Speaker 1: Go on.", transcript_speaker="Speaker 2")


def test_a_participants_id_is_their_label(read):
    assert read(".txt", dialogue(cast=("JK", "S204")), participant="s204").text == SAID


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("\ufeffum, the boy\r\n\r\n  falls. [laughs] (3 seconds)\r\n", "um, the boy falls."),
        ("the boy’s\u00a0cafe\u0301", "the boy's café"),
        ("she says: stop\nat 10:30 (or so)", "she says: stop at 10:30 (or so)"),
        ("I - I see a boy.\nI - I see a girl.", "I - I see a boy. I - I see a girl."),
        ("Um - a boy\nUm - a girl\nwell\nokay\nwell", "Um - a boy Um - a girl well okay well"),
        ("[laughs] a boy\n[coughs] a girl\n[laughs] a dog\n[coughs] oh", "a boy a girl a dog oh"),
        ("A - a boy runs.\nI - I see.", "A - a boy runs. I - I see."),
        ("A boy.\n\nIs that the end of the recording?", "A boy. Is that the end of the recording?"),
        ("Q. Go on.\nA. A boy.\nQ. And?\nA. He falls.", "A boy. He falls."),
        ("I: Go on.\nP: A boy.\nI; And?\nP. He falls.\nNurse - Sorry.", "A boy. He falls."),
        ("Participant 17\nKite\n\nINV: Go on.\nPAR: A boy.\nINV: And?", "A boy."),
        ("PAR: Oh. She says: no. She says: stop.", "Oh. She says: no. She says: stop."),
        ("A kite\n\nIt is stuck.", "A kite It is stuck."),
        ("2 boys run.\n1 girl waits.", "2 boys run. 1 girl waits."),
        ("0:01 a boy\n0:04 falls down", "a boy falls down"),
        ("1. A boy.\n2. He falls.", "A boy. He falls."),
        ("ID: S204\nGroup: AD\n\nA boy falls.", "A boy falls."),
        ("Participant: S204\nInterviewer: Given Name\n\nA boy falls.", "A boy falls."),
        ("S204, AD group\n\nA boy falls.", "A boy falls."),
        ("Speaker 1: A boy falls.", "A boy falls."),
        ("Name: A boy.\nName: He falls.", "A boy. He falls."),
        ("INV: Go on.\nPlease.\nPATIENT : A boy.\nHe falls.\nINV: Good.", "A boy. He falls."),
        ("INV: go on\nPAR: a boy\nINV: and\nPAR: he falls", "a boy he falls"),
        (
            "INV: Go on.\nPAR: A boy and\nshe says: stop.\nWife: He's tired.",
            "A boy and she says: stop.",
        ),
        ("Participant: A boy.\nInterviewer Go on.\nParticpant; He falls.", "A boy. He falls."),
        ("Participant: A boy.\nInterviewer: Go on.\nParticpant: He falls.", "A boy. He falls."),
        ("Patient: A boy.\nPatient's wife: He's tired.\nPatient: Yes.", "A boy. Yes."),
        ("PAR: A boy. INV: Go on. [00:09] PAR: He falls. (INV: mhm) Oh.", "A boy. He falls. Oh."),
        ("INV: Go on.\nPAR: A boy.\n\nEND OF RECORDING\nTranscribed by XY", "A boy."),
        ("医生：请说。\n患者：男孩在拿饼干。\n他摔倒了。", "男孩在拿饼干。他摔倒了。"),
        ("编号：017\n患者：某某\n\n醫生：請說。患者：男孩。醫生：還有呢？", "男孩。"),
    ],
)
def test_only_the_participants_words_are_the_text(read, content, text):
    assert read(".txt", content).text.replace(" -", "-") == text.replace(" -", "-")


def test_what_is_left_out_is_told(read):
    (header, stranger) = read(".txt", HEADERS[3] + dialogue(cast=("Dr. Y", "Patient"))).left_out
    assert header == "the header 'ID: S204 / Group: AD / Date: 3 May 2021'"
    assert "Dr. Y" in stranger


def test_only_a_start_with_an_end_times_a_turn(read):
    timed = read(".txt", dialogue("{who}\t00:00:0{n}.000\t00:00:0{n}.900\t{text}"))
    assert [(turn.start, turn.end) for turn in timed.turns[:2]] == [(1, 1.9), (2, 2.9)]
    assert read(".txt", dialogue("10:00:0{n} {who}: {text}")).turns[0].start is None


def test_typed_pauses_fragments_and_codes_count(read):
    words = read(".txt", "&-well, a b- (2 s) boy [pause] <is on> [/] is on,um...it").words
    assert [word.text for word in words] == [
        "well,",
        "a",
        "b-",
        "boy",
        "is",
        "on",
        "is",
        "on,",
        "um...",
        "it",
    ]
    assert [word.kind for word in words[:4]] == ["filler", "word", "fragment", "word"]
    assert [word.pauses for word in words[3:5]] == [("(2.0)",), ("(..)",)]
    assert [word.text for word in words if word.retraced] == ["is", "on"]


@pytest.mark.parametrize("content", ["嗯，男孩拿cookie了。", "嗯， 男孩 拿 cookie 了 。"])
def test_mandarin_has_words(read, content):
    assert [x.text for x in read(".txt", content).words] == ["嗯，", "男孩", "拿", "cookie", "了。"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("A boy falls.\nInterviewer: Go on.\nParticipant: Oh.", r"line 1 \('A boy falls.'\)"),
        ("Interviewer: Given Name\n\nA boy.\nInterviewer: And?\nParticipant: Oh.", "line 3"),
        ("um a boy\nInterviewer: go on\nParticipant: he falls", "speech above its first label"),
        ("A boy falls. Interviewer: Go on. Participant: Oh.", "speech above its first label"),
        ("Participant 1: A boy.\nParticipant 2: A girl.", "unclear who the participant is"),
        ("Dr. Y: Go on.\nName: A boy.\nDr. Y: And?\nName: Oh.", "unclear who the participant is"),
        ("Speaker 1: Go on. Speaker 2: A boy. Speaker 1: And?", "unclear who the participant is"),
        ("Given Name   0:03\nGo on.\n\nAny One   0:07\nA boy.", "unclear who the participant is"),
        ("P: Go on.\nClient: A boy.", "unclear who the participant is"),
        ("Go on. (Interviewer)\nA boy. (Participant)", "names the interviewer in a way"),
        ("Interviewer: Go on.\nA boy falls.", "no words by the participant"),
        (" \n", "holds no words"),
        ("café".encode("cp1252"), "Save it again as UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(read, content, reason):
    with pytest.raises(RecordingError, match=reason):
        read(".txt", content)


def saved(document):
    document.save(content := io.BytesIO())
    return content.getvalue()


def test_a_word_document_is_read_with_its_tables_and_tracked_changes(read):
    document = docx.Document()
    document.add_heading("Kite picture, S204")
    table = document.add_table(0, 3)
    for cells in [
        ("Time", "Speaker", "Text"),
        *zip(["0:01", "0:02"], CASTS[0], TURNS, strict=False),
    ]:
        for cell, text in zip(table.add_row().cells, cells, strict=True):
            cell.text = text
    document.add_paragraph("Interviewer:\tGo on.\nParticipant:\tIt is ")
    for change, text in (("ins", "stuck."), ("del", "struck.")):
        run = document.paragraphs[-1].add_run(text)._r
        run.addprevious(tracked := docx.oxml.OxmlElement(f"w:{change}"))
        tracked.append(run)
    assert read(".docx", saved(document)).text == SAID
    with pytest.raises(RecordingError, match="not a Word document"):
        read(".docx", saved(document)[:999])


def test_the_typed_samples_are_read_or_refused_with_their_cause(read, shared_data):
    folder, refused = shared_data / "typed", {}
    for path in [*folder.glob("plain/*"), *folder.glob("unclear/*")]:
        try:
            text = read(path.suffix, path.read_bytes()).text
            assert text == (folder / "WORDS").read_text().strip(), path
        except RecordingError as error:
            refused[f"{path.parent.name}/{path.stem}"] = str(error)
    assert len(refused) == 7
    assert all(name.startswith("unclear/") for name in refused)
    assert all("unclear who" in why or "differ" in why for why in refused.values())


PIECES = [*CASTS[0], *"\n\n\t :-[]()<>.?0", "00:01", "1.5", "um", "[/]", "&-", "男孩", "：", "Name"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25))
def test_any_text_gives_a_transcript_or_a_reason(read, pieces):
    with contextlib.suppress(RecordingError):
        assert all(letters(word.text) for word in read(".txt", "".join(pieces)).words)


def test_a_first_turn_that_a_backchannel_cuts_short_is_no_header(read):
    assert (
        read(".txt", "P: The boy is\nINV: mhm\nP: falling down.").text == "The boy is falling down."
    )
