"""The pages, in a real browser."""

import pytest
from studies import read_rows, text_study

import pictale

MARKUP = "<img src=x onerror=alert(1)>$x^$"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    facts = {
        "participant": lambda n: f"=1+{n} {MARKUP}/../..",
        "site": lambda n: f"{MARKUP}{n < 8}",
    }
    manifest = text_study(folder / "study", label=lambda n: ("NC", MARKUP)[n % 2], **facts)
    (manifest.parent / "p000-0.txt").write_text(f"there is a boy and a jar {MARKUP}")
    options = {"experts": "markers,words", "folds": 2}
    pictale.evaluate(manifest, folder / "evaluation", **options)
    pictale.predict(
        pictale.train(manifest, folder / "model", **options).out, manifest, folder / "prediction"
    )
    return folder


@pytest.mark.parametrize(
    "path", ["evaluation/report.html", "prediction/report.html", "participant"]
)
def test_a_page_needs_no_network_fits_a_phone_and_keeps_text_as_text(browser, pages, path):
    with browser.new_context(viewport={"width": 400, "height": 800}) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((pages / ("prediction/report.html" if path == "participant" else path)).as_uri())
        if path == "participant":
            page.locator("tbody a").first.click()
            assert page.get_by_role("heading", name="What was said").is_visible()
        text = page.inner_text("body")
        assert (MARKUP in text, "Nothing here is a diagnosis" in text) == (True, True)
        assert page.locator("img, script").count() == 0
        assert all(url.startswith("file:") for url in requests)
        assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_the_tables_and_figures_are_files_too(pages):
    assert {path.stem for path in pages.glob("evaluation/figures/*.svg")} == {
        "roc",
        "confusion",
        "net-benefit",
        "calibration",
    }
    auc = read_rows(pages / "evaluation/tables/scores.csv")[0]
    assert float(auc["By participant low"]) <= float(auc["By participant"]) <= 1
    assert read_rows(pages / "evaluation/predictions.csv")[0]["participant"].startswith("'=1+0")
    assert "\\<img" in (pages / "model/model-card.md").read_text()
