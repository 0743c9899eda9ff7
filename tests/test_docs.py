import re
import shlex
from pathlib import Path

import mockups
import pytest
import sounds
from studies import SMALL, read_rows, text_study, write_rows
from typer.testing import CliRunner

from pictale.cli import app
from pictale.recipe import DEFAULT, load_recipe

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "scripts/README.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_key_of_a_recipe_is_explained():
    text = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
    for name, value in DEFAULT.model_dump().items():
        for key in [f"{name}.{inner}" for inner in value] if isinstance(value, dict) else [name]:
            assert f"`{key}`" in text


@pytest.mark.parametrize("name", ["recipes", "tutorial"])
def test_the_example_recipes_load(name, tmp_path):
    (example,) = blocks(ROOT / f"docs/{name}.md", "toml")
    (tmp_path / "example.toml").write_text(example)
    assert load_recipe(tmp_path / "example.toml").transcription.model == "openai/whisper-small"


@pytest.mark.slow
def test_the_tutorials_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("recordings").mkdir()
    people = mockups.people(10)
    for person in people:
        for visit, picture in ((1, 1), (1, 2), (2, 1)):
            sounds.write(
                Path(f"recordings/p{person.number:02}_v{visit}_{picture}.wav"),
                person.sound(2 * visit + picture - 3, 3),
            )
    labels = ("NC", "MCI")
    rows = [
        {
            "ID": f"p{x.number:02}",
            "visit": visit,
            "Diagnosis": labels[x.impaired],
            "age": x.age,
            "sex": x.sex,
            "mmse": x.mmse,
        }
        for x in people
        for visit in (1, 2)
    ]
    write_rows(Path("clinic.csv"), rows)
    sounds.write(Path("new-visit.wav"), people[0].sound(0, 3))
    Path("study.toml").write_text(SMALL.to_toml())
    for line in "".join(blocks(ROOT / "docs/tutorial.md", "sh")).splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
    assert "Does speech add anything?" in Path("results/report.html").read_text(encoding="utf-8")
    for folder, table in (("results", "scores"), ("comparison", "population")):
        assert Path(folder, "paper", f"{table}.tex").exists()
    assert Path("comparison/groups.csv").exists()
    assert Path("prediction/participants/new-visit.html").exists()


@pytest.mark.slow
def test_the_examples_of_an_extractor_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pictale.extractors.registry._registered", {})
    rows = read_rows(text_study(Path("study"), 12))[::3]
    for row, person in zip(rows, mockups.people(12), strict=True):
        row["path"] = sounds.write(tmp_path / f"{person.number}.wav", person.sound(0, 3))
    write_rows(Path("study/manifest.csv"), rows)
    examples = blocks(ROOT / "docs/extending.md", "python")
    for example in examples:
        assert example.count("\n") < 30
        exec(example, {"__name__": "a notebook"})
    assert '<th scope="row">Loudness' in Path("results/report.html").read_text(encoding="utf-8")
    assert "probability" in capsys.readouterr().out
