"""Selection, Checks and Network on each kind of data, with progress and Cancel on each page."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import hdexplore as hd


@pytest.fixture
def server(held_server):
    return held_server


def open_and_cancel(tab, hold, title, kind, words):
    hold.begin(kind)
    tab.click_page(title)
    expect(tab.main.get_by_text(f"{kind}…").or_(tab.main.get_by_text(f"{kind} ·"))).to_be_visible()
    hold.cancel_and_run_again(tab)
    expect(tab.main).to_contain_text(words)
    tab.settle()


def view(tab, name, words):
    tab.main.get_by_role("radio", name=name).click()
    expect(tab.lead).to_contain_text(words)
    tab.settle()


def test_a_numeric_response(dashboard, hold):
    open_and_cancel(dashboard, hold, "Selection", "Stability selection", "half-samples")
    assert '"protease_7",1.0,"selected"' in dashboard.download().read_text("utf-8-sig")
    view(dashboard, "After selection", "a naive fit would claim")
    hold.begin("Confidence set of models")
    dashboard.main.get_by_role("radio", name="Models that fit").click()
    hold.cancel_and_run_again(dashboard)
    expect(dashboard.lead).to_contain_text("transporter_2 (or one of")

    open_and_cancel(dashboard, hold, "Checks", "Residual tests", "no reason to doubt")
    expect(dashboard.main.locator(".js-plotly-plot")).to_have_count(2)
    view(dashboard, "Missing values", "No cell is missing")
    view(dashboard, "Design", "irrepresentable value")

    open_and_cancel(dashboard, hold, "Network", "Network", "linked directly")
    view(dashboard, "Most variable", "of these 50 variables are linked")
    source = pd.read_csv(dashboard.download())["variable"][0]
    dashboard.choose("Highlight a variable", source)
    expect(dashboard.main).to_contain_text(f"{source} is linked directly to")


def test_a_binary_response_with_binary_variables_and_gaps(dashboard, hold, tmp_path):
    chain = hd.simulate(300, 12, ["x3"], correlation=0.8, family="binomial")
    table = (chain.to_frame() > 0).astype(float).assign(ill=chain.y)
    table.iloc[:4, 2] = None
    table.to_csv(tmp_path / "ward.csv", index=False)
    dashboard.upload(tmp_path / "ward.csv", "ill")
    open_and_cancel(dashboard, hold, "Selection", "Stability selection", "half-samples")
    view(dashboard, "Models that fit", "model")
    view(dashboard, "After selection", "The Lasso picks")
    dashboard.set("Method", "Polyhedral")
    expect(dashboard.main).to_contain_text("needs a numeric response")

    open_and_cancel(dashboard, hold, "Checks", "Residual tests", "Unequal variance is not tested")
    view(dashboard, "Missing values", "significant whether the gaps in x3")
    open_and_cancel(dashboard, hold, "Network", "Network", "this is an Ising model")
    assert pd.read_csv(dashboard.download())["coupling"][0] > 0.5


def test_genotypes(visit, hold):
    tab = visit("?data.kind=sample&data.settings.key=plink&format=1")
    open_and_cancel(tab, hold, "Selection", "Stability selection", "half-samples")
    view(tab, "After selection", "The Lasso picks")
    view(tab, "Models that fit", "Every small model")
    open_and_cancel(tab, hold, "Checks", "Residual tests", "The tests look along snp")
    view(tab, "Design", "those of snp")
    open_and_cancel(tab, hold, "Network", "Network", "most clearly snp")
    tab.set("Model", "Ising")
    expect(tab.main).to_contain_text("needs variables with two values")
