"""From the first screen to an opened node, as a user would go."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import hdexplore as hd
from tests.browser.screens import PathScreen, TreeScreen

PROMISE = "at most 5% of studies"


def drag_lambda(dashboard):
    dashboard.go("Lasso path")
    path = PathScreen(dashboard.page)
    path.drag(0.5, 0.15)
    few = path.lead.inner_text()
    path.drag(0.15, 0.8)
    expect(path.lead).not_to_have_text(few)
    expect(dashboard.sidebar).to_contain_text("Use my λ (")
    return path


def read_intervals(dashboard, data):
    """Check the page's chart and its download against the library."""
    dashboard.go("Intervals")
    expect(dashboard.lead).to_contain_text(PROMISE)
    expected = hd.desparsified_lasso(data).table
    expect(dashboard.main.locator(".ytick").first).to_contain_text(expected["p_value"].idxmin())
    table = pd.read_csv(dashboard.download(), index_col="variable").loc[expected.index]
    for column in ("estimate", "ci_low", "ci_high", "p_adjusted"):
        assert list(table[column]) == pytest.approx(list(expected[column]))


def open_and_close_a_node(dashboard):
    dashboard.go("Hierarchy")
    tree = TreeScreen(dashboard.page)
    node, shown = tree.pin(tree.wedges.first), tree.items.count()
    tree.toggle(node)
    expect(node).to_have_attribute("aria-expanded", "true")
    assert tree.items.count() > shown
    tree.toggle(node)
    expect(node).to_have_attribute("aria-expanded", "false")
    expect(tree.items).to_have_count(shown)
    return tree


def test_from_an_upload(shared, dashboard):
    file = shared / "data" / "riboflavin.csv.gz"
    dashboard.upload(file, "y")
    expect(dashboard.lead).to_contain_text("71 samples and 4,088 variables")
    drag_lambda(dashboard)
    read_intervals(dashboard, hd.read_data(file, "y"))
    open_and_close_a_node(dashboard)


def test_from_a_simulation_with_the_truth_marked(dashboard):
    dashboard.source("Simulate")
    dashboard.main.get_by_role("button", name="Simulate").click()
    data = hd.simulate(100, 200, design="blocks", rng=1)
    active = list(data.truth.index[data.truth != 0])
    expect(dashboard.lead).to_contain_text(active[0])
    dashboard.settle()
    legend = dashboard.main.locator(".legend", has_text="True effect")
    expect(legend).to_have_count(1)  # The chart of the data before stays until this one is drawn.
    expect(legend).to_be_visible()

    expect(drag_lambda(dashboard).root).to_contain_text("★")
    read_intervals(dashboard, data)
    for name in active:
        expect(dashboard.main.locator(".ytick").get_by_text(f"{name} ★")).to_be_visible()
    expect(open_and_close_a_node(dashboard).findings.first).to_contain_text("★")

    dashboard.go("Lasso path")
    PathScreen(dashboard.page).drag(0.8, 0.3)
    dashboard.go("Hierarchy")
    expect(dashboard.lead).to_contain_text(PROMISE)
    dashboard.sidebar.get_by_text("Use my λ").click()
    expect(dashboard.lead).to_contain_text("No error rate is promised")
