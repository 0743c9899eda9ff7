import pytest

from pictale.errors import InputError
from pictale.recipe import DEFAULT, PAPER, load_recipe


def written(tmp_path, text):
    path = tmp_path / "mine.toml"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("recipe", [DEFAULT, PAPER])
def test_a_written_recipe_runs_again_as_it_is(tmp_path, recipe):
    assert load_recipe(written(tmp_path, recipe.to_toml())) == recipe


def test_a_file_changes_only_the_keys_that_it_names(tmp_path):
    recipe = load_recipe(written(tmp_path, 'base = "paper"\n[training]\nepochs = 2'))
    assert recipe.training.epochs == 2
    assert recipe.changed({"training": {"epochs": 10}}) == PAPER


def test_the_papers_recipe_has_the_papers_settings():
    training = PAPER.training
    assert (training.learning_rate, training.batch_size, training.epochs) == (1e-5, 16, 10)
    assert (training.weight_decay, PAPER.loss.contrastive_weight) == (0.01, 1)
    assert training.fine_tune
    assert PAPER.text.encoder_for("zh").endswith("chinese")
    assert PAPER.text.encoder_for("el").endswith("multilingual-cased")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nepoch = 3", "Did you mean 'training.epochs'"),
        ("epochs = 3", "Did you mean 'training.epochs'"),
        ('[network]\nfusion = "sum"', "network.fusion cannot be 'sum'"),
        ("[validation]\nfolds = 1", "validation.folds cannot be 1"),
        ("[loss]\ntemperature = nan", "loss.temperature"),
        ('base = "mine"', "default or paper"),
        ("[training", "not TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, text, message):
    with pytest.raises(InputError, match=r"mine\.toml") as raised:
        load_recipe(written(tmp_path, text))
    assert message in str(raised.value)
