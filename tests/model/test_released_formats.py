"""What users saved with a release must give the same results in every later one."""

import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from studies import read_rows

import pictale
from pictale.extractors.markers import Markers
from pictale.extractors.protocol import Feature
from pictale.model.provenance import DEMO_STUDY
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


@pytest.mark.slow
def test_the_released_model_gives_the_demos_participants_what_it_gave(shared_data):
    released = shared_data.parent / "released"
    people = ("en01", "en02", "zh01", "zh02")
    rows = pd.read_csv(DEMO_STUDY / "manifest.csv").query("participant in @people")
    rows = rows.assign(path=DEMO_STUDY / rows["path"], image=DEMO_STUDY / rows["image"])
    prediction = pictale.predict(released / "model-format-1", rows)
    assert "its AUC is 0.91" in prediction.credentials.sentences[0]
    found = prediction.to_frame().set_index("participant")
    before = pd.read_csv(released / "participants.csv", index_col="participant").loc[list(people)]
    # Whisper's 8-bit sums differ between processors, and so, now and then, does a word.
    assert found["probability"].to_dict() == pytest.approx(
        before["probability"].to_dict(), abs=0.02
    )


def test_a_new_marker_changes_nothing_for_an_old_model(monkeypatch):
    before = pictale.predict(SAVED / "format-1", SAVED / "visits.csv").participants
    extract = Markers.extract

    def with_another(self, description):
        feature = extract(self, description)
        return Feature([7, *feature.values], feature.tokens)

    monkeypatch.setattr(Markers, "columns", ("markers.new", *Markers.columns))
    monkeypatch.setattr(Markers, "extract", with_another)
    assert pictale.predict(SAVED / "format-1", SAVED / "visits.csv").participants == before
