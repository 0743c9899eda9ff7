import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from mockups import typed

import pictale
from pictale.corpora.content_tables import read_content_table
from pictale.errors import InputError
from pictale.extractors.content import mentions

DEMO = Path(pictale.__file__).with_name("demo_study") / "pictures"
TABLE = """unit,wordings,x,y
boy,son|little one,10,10
cookie jar,,90,10
cookie,biscuit,90,20
fall,,10,90
kitchen,,,
"""


def table(tmp_path, text):
    (path := tmp_path / "a.units.csv").write_text(text, encoding="utf-8")
    return read_content_table(path)


def study(folder, texts, pictures=("cookie",)):
    (folder / "pictures").mkdir(exist_ok=True)
    rows = ["transcript,participant,label,picture,language"]
    for n, text in enumerate(texts):
        (folder / f"{n}.txt").write_text(text, encoding="utf-8")
        rows.append(f"{n}.txt,p{n},{'MCI' if n % 2 else 'NC'},{pictures[n % len(pictures)]},en")
    (folder / "manifest.csv").write_text("\n".join(rows))
    return folder


def test_units_and_their_path_have_the_values_worked_out_by_hand(tmp_path):
    study(tmp_path, ["A kitchen. The little one um fell. The boys' cookie jar. His son, the boy."])
    (tmp_path / "pictures" / "en-cookie.units.csv").write_text(TABLE)
    (row,) = pictale.features(tmp_path, set="content").table.rows.values()
    # The path is boy, fall, boy, jar, boy.
    expected = [4, 0.8, math.nan, 100 * 4 / 14, 3, 3.2, 3.2 / 3, 2, 1, 0.32]
    np.testing.assert_allclose(row, expected)


def test_mandarin_is_matched_in_either_script_and_the_longest_wording_wins(tmp_path):
    found = mentions(
        typed("小貓看著貓頭鷹", "zh"), table(tmp_path, "unit,wordings\n猫,\n鸟,猫头鹰、小鸟\n")
    )
    assert [unit.name for unit in found] == ["猫", "鸟"]


def test_a_table_as_people_save_it_is_the_same_table(tmp_path):
    untidy = """Cookie Theft;;;
 Y ;Unit;Wordings;X

0,1;boy;Son, little  one;0,1
0,1;cookie jar;;0,9
0,2;cookie;biscuit /;0,9
0,9;fall;NA;0,1
;kitchen;;
"""
    assert table(tmp_path, untidy) == table(tmp_path, TABLE)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("girl,,640,200", "row 7: 640 is not from 0 to 100"),
        ("girl,,5,", "row 7: give both"),
        ("girl,,left,3", "row 7: x or y is not a number"),
        ("girl,Son,1,1", "row 7: 'son' is also in a.units.csv, row 2"),
        ("Boy,,1,1", "row 7: 'boy' is also in"),
        (",girl,1,1", "row 7: the unit has no name"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=cause):
        table(tmp_path, TABLE + row)


def test_check_names_a_faulty_table_and_one_that_fits_no_picture(tmp_path):
    study(tmp_path, [f"the boy number {n}" for n in range(8)])
    (tmp_path / "pictures" / "coookie.units.csv").write_text(TABLE)
    assert any("en-cookie.units.csv" in x.message for x in pictale.check(tmp_path).problems)
    (tmp_path / "pictures" / "cookie.units.csv").write_text("name\nboy")
    assert not pictale.check(tmp_path).can_evaluate


@pytest.mark.parametrize("picture", sorted(DEMO.glob("*.png")), ids=lambda path: path.stem)
def test_each_wording_of_the_demos_tables_finds_its_own_unit(picture):
    content = read_content_table(picture.with_suffix(".units.csv"))
    for unit in content.units:
        for wording in unit.wordings:
            assert mentions(typed(wording, picture.stem[:2]), content) == [unit]


def descriptions(count):
    """Synthetic. The controls, who have the even numbers, say more."""
    return [
        f"I see a boy number {n}. " + ("The boys fell." if n % 2 else "Cookies fall in a kitchen.")
        for n in range(count)
    ]


def test_a_draft_is_measured_but_no_model_reads_it_until_it_is_edited(tmp_path):
    study(tmp_path, descriptions(16))
    (path,) = pictale.units(tmp_path, tmp_path / "pictures").written
    draft = read_content_table(path)
    assert {"boy": ("boy", "boys"), "fall": ("fall", "fell")}.items() <= {
        x.name: x.wordings for x in draft.units
    }.items()
    assert not pictale.features(tmp_path, set="content").to_frame()["content.units"].isna().any()
    with pytest.raises(InputError, match="no expert has anything to learn"):
        pictale.evaluate(tmp_path, experts="content", folds=2)
    path.write_text(TABLE)
    assert pictale.evaluate(tmp_path, experts="content", folds=2).metrics.participant.auc.value == 1
    assert not pictale.units(tmp_path, tmp_path / "pictures").written
    assert path.read_text() == TABLE


def test_a_draft_leaves_out_what_is_said_of_every_picture(tmp_path):
    things = ("dog", "cat", "horse")
    study(tmp_path, [f"I see a {things[n % 3]}" for n in range(18)], things)
    tables = pictale.units(tmp_path).tables
    assert {k: [x.name for x in own] for k, own in tables.items()} == {
        f"en-{x}": [x] for x in things
    }


def test_the_participants_page_draws_the_path_and_what_was_missed(tmp_path):
    study(tmp_path, descriptions(16))
    (tmp_path / "pictures" / "en-cookie.units.csv").write_text(TABLE + "<b>girl</b>,girl,50,50")
    shutil.copy(DEMO / "en-1.png", tmp_path / "pictures" / "en-cookie.png")
    pictale.train(tmp_path, tmp_path / "model", experts="content", folds=2)
    pictale.predict(tmp_path / "model", tmp_path, tmp_path / "out")
    page = (tmp_path / "out" / "participants" / "p1.html").read_text(encoding="utf-8")
    assert '<polyline points="80.0,50.0 80.0,450.0 "' in page
    assert "data:image/jpeg" in page
    assert "cookie jar, cookie, kitchen, &lt;b&gt;girl&lt;/b&gt;." in page
    assert "another table" not in page
    (tmp_path / "pictures" / "en-cookie.units.csv").write_text(TABLE)
    assert "another table" in " ".join(
        pictale.predict(tmp_path / "model", tmp_path).participants[0].cautions
    )


@pytest.mark.parametrize(
    ("unit", "said", "language"),
    [
        ("feeding", "she fed them", "en"),
        ("play", "they are playing", "en"),
        ("the boy (son)", "a boy", "en"),
        ("woman or mum", "his mum", "en"),
        ("niña", "las niñas", "es"),
        ("sœur", "sa soeur", "fr"),
        ("mãe", "a mae", "pt"),
        ("αγόρι", "ΤΟ ΑΓΟΡΙ", "el"),
    ],
)
def test_a_unit_is_found_however_it_is_inflected_or_typed(tmp_path, unit, said, language):
    found = mentions(typed(said, language), table(tmp_path, f"unit,wordings\nniño,\n{unit},\n"))
    assert [each.name for each in found] == [unit]
