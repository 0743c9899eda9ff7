import pytest

from pictale.corpora.inputs import read_inputs
from pictale.corpora.pictures import with_pictures
from pictale.corpora.reading import read_corpus
from pictale.errors import InputError


def make(folder, *names, text=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_folder_gives_its_audio_and_transcripts_and_names_the_rest(tmp_path):
    make(tmp_path, "p1/a.wav", "p2/a.WAV", "b.m4a", "b.txt", "b.cha", "b.rttm", "c.TextGrid")
    make(tmp_path, "notes.docx", ".DS_Store", "._b.m4a", ".pictale/x.json")
    make(tmp_path, "b.truth.json", "README.txt", text='{"turns": []}')
    corpus = read_inputs([tmp_path])
    found = {each.name: each for each in corpus.recordings}
    assert found.keys() == {"p1/a", "p2/a", "b", "c"}
    assert (found["b"].transcript_file.name, found["b"].speakers.name) == ("b.cha", "b.rttm")
    assert found["c"].audio is None
    named = [problem.message.rpartition(": ")[2] for problem in corpus.problems]
    assert named == ["README.txt, b.truth.json, notes.docx", "b.cha", "b.txt"]


def test_a_missing_file_among_others_is_left_to_fail_alone(tmp_path):
    make(tmp_path, "a.wav", "odd.xyz")
    sources = [tmp_path / name for name in ("a.wav", "gone.wav", "odd.xyz", "a.wav")]
    assert [each.name for each in read_inputs(sources).recordings] == ["a", "gone", "odd"]


def test_two_corpora_keep_their_recordings_and_their_people_apart(tmp_path):
    make(tmp_path, "north.csv", "south.csv", text="path,participant\na.wav,1\n")
    make(tmp_path, "b.wav")
    corpus = read_inputs([tmp_path / "north.csv", tmp_path / "south.csv", tmp_path / "b.wav"])
    found = [(each.name, each.participant) for each in corpus.recordings]
    assert found == [("north/a", "north/1"), ("south/a", "south/1"), ("b", None)]


def test_nothing_to_read_is_an_error(tmp_path):
    make(tmp_path, "notes.pdf")
    with pytest.raises(InputError, match="no audio and no transcripts"):
        read_inputs([tmp_path])
    with pytest.raises(InputError, match="does not exist"):
        read_inputs([tmp_path / "typo"])
    with pytest.raises(InputError, match=r"holds no manifest\.csv.*pictale check"):
        read_corpus(tmp_path)


def test_a_folder_that_links_to_itself_is_read_once(tmp_path):
    make(tmp_path, "a.wav")
    (tmp_path / "again").symlink_to(tmp_path)
    assert len(read_inputs([tmp_path]).recordings) == 1


def test_a_picture_is_the_rows_own_or_else_found_by_language(tmp_path):
    rows = "path,picture,language,image\na.wav,1,zh,\nb.wav,1,en,\nc.wav,1,zh,own.png"
    make(tmp_path, "manifest.csv", "pictures/zh-1.JPG", text=rows)
    corpus = read_corpus(tmp_path)
    found = [each.image for each in with_pictures(corpus, corpus.recordings)]
    assert found == [tmp_path / "pictures" / "zh-1.JPG", None, tmp_path / "own.png"]


def test_a_files_name_that_is_not_text_still_gives_a_name_that_is(tmp_path):
    paths = [tmp_path / "caf\udce9.wav", tmp_path / "b.wav"]
    assert read_inputs(paths).recordings[0].name == "caf\\xe9"
