"""The study's list, its details and its reports, in Chromium."""

import json

from pages import assert_all_labelled, press
from playwright.sync_api import expect
from studies import visits_study


def test_details_offer_the_studys_values_stay_text_and_can_be_undone(tab, serve, study, rows):
    before = rows(study)
    tab.goto(serve(study).address)
    press(tab, "Details of bert")
    diagnosis = tab.get_by_role("combobox", name="Diagnosis", exact=True)
    expect(diagnosis.get_by_role("option")).to_have_text(["Not known", "MCI", "NC", "Another…"])
    diagnosis.select_option(label="Another…")
    tab.get_by_label("The new diagnosis").fill("<i>SCD</i>")
    tab.get_by_label("MMSE").fill("2,7")
    assert_all_labelled(tab)
    press(tab, "Save")
    expect(tab.get_by_role("dialog")).to_contain_text("no whole number")
    tab.get_by_label("MMSE").fill("27")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("button", name="Details of bert")).to_be_focused()
    tab.get_by_label("Show diagnoses").press("Space")
    expect(tab.get_by_role("cell", name="<i>SCD</i>")).to_be_visible()
    assert [row["label"] for row in rows(study)] == ["MCI", "<i>SCD</i>"]
    press(tab, "Undo")
    expect(tab.get_by_role("cell", name="NC", exact=True)).to_be_visible()
    assert rows(study) == before


def test_any_visit_of_a_long_list_can_be_reached(tab, serve, tmp_path):
    lines = ["recording,participant", *(f"r{number},p{number}" for number in range(70))]
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    tab.goto(serve(tmp_path).address)
    tab.get_by_label("Find a participant").fill("P69")
    expect(tab.get_by_role("rowheader")).to_have_text(["p69"])
    tab.get_by_label("Find a participant").clear()
    press(tab, "Show all 70 visits")
    expect(tab.get_by_role("rowheader")).to_have_count(70)


def test_without_a_model_there_are_no_results(tab, serve, study):
    address = serve(study).address
    tab.goto(address)
    expect(tab.get_by_text("The check found")).to_be_visible()
    expect(tab.get_by_role("link", name="Result")).to_have_count(0)
    tab.goto(f"{address}#result?person=anna&visit=")
    expect(tab.get_by_role("alert")).to_contain_text("without --model")


def test_an_evaluation_from_choosing_its_sides_to_being_outdated(tab, serve, six_people, cheaply):
    manifest, table = six_people / "manifest.csv", six_people / "evaluation" / "predictions.csv"
    manifest.write_text(manifest.read_text().replace("NC", "Well"))
    tab.goto(serve(six_people, **cheaply).address)
    press(tab, "Evaluate the study")
    expect(tab.get_by_role("alert")).to_have_text(
        "Choose the patients and the controls, under Groups."
    )
    tab.get_by_text("The check found").click()
    assert "--" not in tab.locator("body").inner_text()
    for label, side in (("MCI", "Patients"), ("Well", "Controls")):
        with tab.expect_response("**/study?*"):
            tab.get_by_role("combobox", name=label).select_option(label=side)
    expect(tab.get_by_role("alert")).to_have_count(0)
    with tab.expect_response("**/api/evaluation?*"):
        press(tab, "Evaluate the study")
    tab.reload()
    expect(tab.get_by_text("Groups: MCI against Well")).to_be_visible()
    with tab.expect_popup() as report:
        tab.get_by_role("link", name="Open the evaluation").click()
    expect(report.value.locator("body")).to_contain_text("AUC")
    with report.value.expect_download() as word:
        report.value.get_by_role("link", name="Word").first.click()
    assert word.value.path().read_bytes().startswith(b"PK")
    assert json.loads(table.with_name("metrics.json").read_bytes())["counts"]["participants"] == 6
    expect(tab.get_by_text("Transcribed 6")).to_be_visible()

    table.write_text("my own sums")
    manifest.write_text(manifest.read_text().replace("en02,Well", "en02,MCI"))
    expect(tab.get_by_role("link", name="Open the outdated evaluation")).to_be_visible()
    press(tab, "Evaluate the study")
    expect(tab.get_by_role("link", name="Open the evaluation")).to_be_visible()
    assert [x.read_text() for x in table.parent.glob("predictions (edited*")] == ["my own sums"]


def test_long_work_can_be_cancelled_and_a_model_is_what_is_tested(tab, serve, six_people, model):
    tab.goto(serve(six_people, model=model, asr=None, folds=2).address)
    press(tab, "Test the model on the study")
    press(tab, "Cancel")
    expect(tab.get_by_text("It was cancelled")).to_be_visible()
    assert not (six_people / "evaluation" / "report.html").exists()
    press(tab, "Test the model on the study")
    expect(tab.get_by_role("link", name="Open the evaluation")).to_be_visible()
    report = (six_people / "evaluation" / "report.html").read_text(encoding="utf-8")
    assert "applying a saved model" in report
    assert "transcribed by openai/whisper-tiny" in report


def test_the_groups_are_compared_by_a_button(tab, serve, tmp_path):
    manifest, table = visits_study(18, 1)
    manifest.to_csv(tmp_path / "manifest.csv", index=False)
    tab.goto(serve(tmp_path, table=table).address)
    with tab.expect_response("**/groups?*"):
        tab.get_by_role("checkbox", name="age").check()
    press(tab, "Compare the groups")
    with tab.expect_popup() as report:
        tab.get_by_role("link", name="Open the comparison").click()
    expect(report.value.locator("header")).to_contain_text("against NC, adjusted for age")
