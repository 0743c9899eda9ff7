import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sounds

from pictale.records import Clip
from pictale.runtime.cache import Cache
from pictale.spans import Span


def entries(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.name != ".gitignore"]


def test_a_value_is_computed_once(tmp_path):
    cache = Cache(tmp_path)
    assert cache.value("step", "key", Span, lambda: Span(1, 2)) == Span(1, 2)
    assert cache.value("step", "key", Span, lambda: Span(3, 4)) == Span(1, 2)
    assert cache.value("step", "other", Span, lambda: Span(3, 4)) == Span(3, 4)


def test_a_file_in_a_key_stands_for_its_content(tmp_path):
    cache, file = Cache(tmp_path / "cache"), tmp_path / "a"
    file.write_text("one")
    cache.value("step", Clip(file), int, lambda: 1)
    renamed = file.rename(tmp_path / "b")
    assert cache.value("step", Clip(renamed), int, lambda: 2) == 1
    renamed.write_text("other")
    assert cache.value("step", Clip(renamed), int, lambda: 3) == 3


@pytest.mark.parametrize("damage", [lambda x: x[:-1], lambda x: b"", lambda x: x[:-1] + b"\x07"])
def test_a_damaged_entry_is_computed_again(tmp_path, damage):
    cache = Cache(tmp_path)
    cache.arrays("step", 1, lambda: {"x": np.ones(4)})
    (entry,) = entries(tmp_path)
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.arrays("step", 1, lambda: {"x": np.full(4, 2.0)})["x"].tolist() == [2] * 4


def test_writers_that_race_leave_one_whole_entry(tmp_path):
    def write(_):
        return Cache(tmp_path).arrays("step", 1, lambda: {"x": np.arange(10**5)})["x"].sum()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(write, range(16))) == {np.arange(10**5).sum()}
    assert len(entries(tmp_path)) == 1


def test_the_cache_is_private_and_unseen_by_git(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    Cache(tmp_path / "cache").value("step", 1, int, lambda: 1)
    for path in (tmp_path / "cache", *entries(tmp_path / "cache")):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    assert not subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path)


def test_audio_is_decoded_again_where_the_disk_has_no_room_for_it(tmp_path, monkeypatch):
    monkeypatch.setattr("pictale.runtime.cache._SPARE_DISK_BYTES", 2**70)
    cache, clip = Cache(tmp_path / "cache"), Clip(sounds.write(tmp_path / "a.wav", sounds.tone()))
    assert np.array_equal(cache.decode(clip).samples, cache.samples(clip))
    assert sum(x.stat().st_size for x in cache.folder.rglob("*") if x.is_file()) < 100


def test_audio_that_a_killed_run_left_goes_with_the_next(tmp_path):
    Cache(tmp_path / "cache").decode(Clip(sounds.write(tmp_path / "a.wav", sounds.tone())))
    Cache(tmp_path / "cache").drop_audio()
    assert not list((tmp_path / "cache").iterdir())
