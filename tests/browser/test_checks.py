"""The Checks and Network pages, on a server whose work can be held until it is cancelled."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import hdexplore as hd
from tests.browser.driver import ROOT, serve

HELD_SERVER = """
import pathlib, sys, time
import hdexplore as hd
from hdexplore import cli, work

hold = pathlib.Path(sys.argv.pop(1))

def held(real):
    def run(*arguments, **settings):
        while hold.exists():
            work.report(0.5)
            time.sleep(0.02)
        return real(*arguments, **settings)
    return run

hd.residual_tests, hd.gaussian_network = held(hd.residual_tests), held(hd.gaussian_network)
cli.main()
"""


@pytest.fixture(scope="module")
def hold(tmp_path_factory):
    return tmp_path_factory.mktemp("checks") / "hold"


@pytest.fixture(scope="module")
def server(browser, hold):
    with serve("-c", HELD_SERVER, hold, "--port", cwd=ROOT) as address:
        yield address


def open_and_cancel(tab, title, kind, hold):
    hold.touch()
    tab.click_page(title)
    expect(tab.main.get_by_text(f"{kind}…")).to_be_visible()
    expect(tab.main.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "50")
    tab.main.get_by_role("button", name="Cancel").click()
    expect(tab.main).to_contain_text(f"{kind}: cancelled")
    hold.unlink()
    tab.main.get_by_role("button", name="Run again").click()


def show(tab, part, words):
    tab.main.get_by_role("radio", name=part).click()
    expect(tab.lead).to_contain_text(words)
    tab.settle()


def test_a_numeric_response_with_progress_and_cancel(dashboard, hold):
    open_and_cancel(dashboard, "Checks", "Residual tests", hold)
    expect(dashboard.lead).to_contain_text("no reason to doubt")
    expect(dashboard.main.locator(".js-plotly-plot")).to_have_count(2)
    show(dashboard, "Missing values", "No cell is missing")
    show(dashboard, "Design", "irrepresentable value")

    open_and_cancel(dashboard, "Network", "Network", hold)
    expect(dashboard.lead).to_contain_text("linked directly")
    show(dashboard, "Most variable", "of these 50 variables are linked")
    source = pd.read_csv(dashboard.download())["variable"][0]
    dashboard.choose("Highlight", source)
    expect(dashboard.main).to_contain_text(f"{source} is linked directly to")


def test_a_binary_response_with_binary_variables_and_gaps(dashboard, tmp_path):
    chain = hd.simulate(300, 12, ["x3"], correlation=0.8, family="binomial")
    table = (chain.to_frame() > 0).astype(float).assign(ill=chain.y)
    table.iloc[:4, 2] = None
    table.to_csv(tmp_path / "ward.csv", index=False)
    dashboard.upload(tmp_path / "ward.csv", "ill")
    dashboard.go("Checks")
    expect(dashboard.main).to_contain_text("Unequal variance is not tested")
    show(dashboard, "Missing values", "significant whether the gaps in x3")
    dashboard.go("Network")
    expect(dashboard.main).to_contain_text("this is an Ising model")
    assert pd.read_csv(dashboard.download())["coupling"][0] > 0.5


def test_genotypes(dashboard):
    title = next(sample.title for sample in hd.list_samples() if sample.key == "plink")
    dashboard.choose("Sample data set", title)
    expect(dashboard.sidebar).to_contain_text(title)
    dashboard.go("Checks")
    expect(dashboard.main).to_contain_text("The tests look along snp")
    show(dashboard, "Design", "those of snp")
    dashboard.go("Network")
    expect(dashboard.lead).to_contain_text("most clearly snp")
    dashboard.main.get_by_role("button", name="Settings").click()
    dashboard.choose("Model", "Ising")
    expect(dashboard.main).to_contain_text("needs variables with two values")
