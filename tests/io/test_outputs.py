import errno
from pathlib import Path

import pytest

from pictale.errors import InputError, PictaleError
from pictale.io.outputs import Output

OLD, NEW = {"a": "old", "sub/b": "old", "report": "old"}, {"a": "new", "c": "new", "report": "new"}


def visible(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix(): (folder / path).read_text() for path in files if str(path)[0] != "."}


@pytest.fixture
def output(tmp_path):
    output = Output(tmp_path / "out", "evaluate")
    output.publish(OLD)
    return output


def test_a_run_replaces_its_own_files_and_no_others(output):
    (output.folder / "notes").write_text("mine")
    output.publish(NEW)
    assert visible(output.folder) == NEW | {"notes": "mine"}


@pytest.mark.parametrize(("name", "message"), [("c", "not written by"), ("a", "has been edited")])
def test_a_users_file_is_never_overwritten(output, name, message):
    (output.folder / name).write_text("mine")
    for attempt in (lambda files: output.reserve(*files), output.publish):
        with pytest.raises(InputError, match=message):
            attempt(NEW)
    assert visible(output.folder) == OLD | {name: "mine"}


def test_an_edited_file_is_not_removed(output):
    (output.folder / "sub/b").write_text("mine")
    output.publish(NEW)
    assert visible(output.folder) == NEW | {"sub/b": "mine"}


def test_one_command_does_not_overwrite_anothers_results(output):
    with pytest.raises(InputError, match="not written by predict"):
        Output(output.folder, "predict").publish(NEW)


def test_transcripts_accumulate(tmp_path):
    output = Output(tmp_path, "transcribe", accumulates=True)
    output.publish(OLD)
    output.publish(NEW)
    assert visible(tmp_path) == OLD | NEW


def test_a_link_cannot_lead_a_write_out_of_the_folder(output, tmp_path):
    (output.folder / "link").symlink_to(tmp_path)
    with pytest.raises(InputError, match="outside"):
        output.publish({"link/x": "new"})


def test_a_full_disk_leaves_the_old_results(output, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", refuse)
    with pytest.raises(PictaleError, match="No space left"):
        output.publish(NEW)
    assert visible(output.folder) == OLD


@pytest.mark.parametrize("moves", range(5))
def test_an_interruption_never_mixes_old_with_new(output, monkeypatch, moves):
    allowed, replace = iter(range(moves)), Path.replace

    def interrupted(*paths):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        with pytest.raises(KeyboardInterrupt):
            output.publish(NEW)
    left = visible(output.folder)
    assert len(set(left.values())) <= 1
    assert "report" not in left or left in (OLD, NEW)
    output.publish({"report": "newer"})
    assert visible(output.folder) == {"report": "newer"}


def test_any_edited_file_of_the_last_run_stops_the_next_before_its_work(output):
    (output.folder / "sub/b").write_text("mine")
    with pytest.raises(InputError, match="has been edited"):
        output.reserve("report")
