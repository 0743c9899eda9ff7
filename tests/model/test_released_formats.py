"""What users saved with a release must give the same results in every later one."""

import shutil
import tomllib
from pathlib import Path

import pytest
from studies import read_rows

import pictale
from pictale.model.storage import FIRST_RECIPE
from pictale.recipe import BUILT_IN, DEFAULT

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("model", sorted(SAVED.glob("format-*")), ids=lambda path: path.name)
def test_a_saved_model_gives_the_probabilities_that_it_gave(model):
    expected = read_rows(SAVED / f"{model.name.replace('format', 'predictions')}.csv")
    found = pictale.predict(model, SAVED / "visits.csv").recordings
    for column in ("probability", "mmse_estimate"):
        before = [float(row[column]) for row in expected]
        assert [getattr(each, column) for each in found] == pytest.approx(before, abs=1e-4)


def test_every_key_of_a_recipe_says_what_it_means_to_a_model_that_lacks_it():
    def keys(settings):
        return {name: sorted(x) if isinstance(x, dict) else None for name, x in settings.items()}

    assert keys(tomllib.loads(FIRST_RECIPE.read_text())) == keys(DEFAULT.model_dump())


def test_a_key_that_a_saved_recipe_lacks_does_not_follow_the_default(tmp_path, monkeypatch):
    model = shutil.copytree(SAVED / "format-1", tmp_path / "model")
    before = pictale.predict(model, SAVED / "visits.csv").recordings
    (model / "recipe.toml").write_text('experts = ["markers", "words"]\nnetwork.hidden = 4')
    monkeypatch.setitem(BUILT_IN, "default", DEFAULT.changed({"network": {"scaled": False}}))
    assert pictale.predict(model, SAVED / "visits.csv").recordings == before


def test_windows_line_ends_are_no_damage(tmp_path):
    model = shutil.copytree(SAVED / "format-2", tmp_path / "model")
    recipe = model / "recipe.toml"
    recipe.write_bytes(recipe.read_bytes().replace(b"\n", b"\r\n"))
    assert len(pictale.predict(model, SAVED / "visits.csv").recordings) == 2


def test_a_model_of_format_1_is_checked_against_its_folders_record(shared_data, tmp_path):
    model = shutil.copytree(shared_data.parent / "released/model-format-1", tmp_path / "model")
    weights = model / "weights.safetensors"
    weights.chmod(0o600)
    weights.write_bytes(weights.read_bytes()[:-4000] + bytes(4000))
    with pytest.raises(pictale.InputError, match="damaged"):
        pictale.predict(model, SAVED / "visits.csv")
