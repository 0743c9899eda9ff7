import shutil

import pytest

import pictale


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def test_a_namesake_from_another_folder_overwrites_no_transcript(tmp_path):
    first, out = written(tmp_path / "p01/cookie.txt", "a boy"), tmp_path / "out"
    pictale.transcribe(first, out, format="txt")
    with pytest.raises(pictale.InputError, match="another recording with the same name"):
        pictale.transcribe(written(tmp_path / "p02/cookie.txt", "a girl"), out)
    pictale.transcribe(written(first, "a tall boy"), out, format="txt")
    pictale.transcribe(shutil.move(first, tmp_path), out, format="txt")
    assert "a tall boy" in (out / "cookie.txt").read_text()


def test_a_chinese_text_loses_its_remarks_and_comes_in_one_script(tmp_path):
    file = written(tmp_path / "a.txt", "患者：這個男孩（咳嗽）在（停頓3秒）拿(笑)餅乾（3秒）")
    transcript = pictale.transcribe(file).transcripts["a"]
    assert (transcript.language, transcript.text) == ("zh", "这个男孩在拿饼干")


def test_speaker_times_in_seconds_are_not_taken_for_milliseconds(tmp_path):
    written(tmp_path / "times.csv", "speaker,begin,end\nPAR,0.5,2.4\nINV,2.8,4.3\n")
    manifest = written(tmp_path / "manifest.csv", "path,speakers\na.wav,times.csv\n")
    assert any("must be milliseconds" in each.message for each in pictale.check(manifest).problems)
