"""The Selection page, on a server that holds back the first confidence set until it is released."""

import pytest
from playwright.sync_api import expect

import hdexplore as hd
from tests.browser.driver import ROOT, serve

HELD_SERVER = """
import pathlib, sys, time
import hdexplore as hd
from hdexplore import cli, work

release, real = pathlib.Path(sys.argv.pop(1)), hd.model_confidence_set

def held(data, **settings):
    while not release.exists():
        work.report(0.5)
        time.sleep(0.02)
    return real(data, **settings)

hd.model_confidence_set = held
cli.main()
"""


@pytest.fixture
def server(browser, tmp_path):
    with serve("-c", HELD_SERVER, tmp_path / "release", "--port", cwd=ROOT) as address:
        yield address


def view(tab, name, words):
    tab.main.get_by_role("radio", name=name).click()
    expect(tab.lead).to_contain_text(words)
    tab.settle()
    expect(tab.main.locator(".js-plotly-plot").first).to_be_visible()


def load(tab, key):
    tab.go("Data")
    title = next(sample.title for sample in hd.list_samples() if sample.key == key)
    tab.choose("Sample data set", title)
    expect(tab.sidebar).to_contain_text(title)
    tab.go("Selection")


def test_each_view_answers_on_a_numeric_a_binary_and_a_genotype_data_set(visit, tmp_path):
    tab = visit("selection")
    expect(tab.lead).to_contain_text("kinase_3")
    assert '"protease_7",1.0,"selected"' in tab.download().read_text("utf-8-sig")
    view(tab, "After selection", "a naive fit would claim")

    tab.main.get_by_role("radio", name="Models that fit").click()
    expect(tab.main.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "50")
    tab.main.get_by_role("button", name="Cancel").click()
    expect(tab.main).to_contain_text("Confidence set of models: cancelled")
    (tmp_path / "release").touch()
    tab.main.get_by_role("button", name="Run again").click()
    expect(tab.lead).to_contain_text("transporter_2 (or one of")

    for key in ("plink", "khan"):
        load(tab, key)
        expect(tab.lead).to_contain_text("model")
        view(tab, "Stability", "half-samples")
        view(tab, "After selection", "The Lasso picks")
        if key == "plink":
            view(tab, "Models that fit", "Every small model")
    tab.set("Method", "Polyhedral")
    expect(tab.main).to_contain_text("needs a numeric response")
