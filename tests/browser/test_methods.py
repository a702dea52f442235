"""Every method from the dashboard, on a server that can hold work at its own progress report."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import hdexplore as hd
from hdexplore.methods.catalogue import HIERARCHY_METHODS, INTERVAL_METHODS
from tests.browser.screens import PathScreen, TreeScreen


@pytest.fixture
def server(held_server):
    return held_server


@pytest.mark.parametrize(
    ("page", "methods", "run"),
    [
        ("Intervals", INTERVAL_METHODS, lambda *a, **k: hd.desparsified_lasso(*a, **k).table),
        ("Hierarchy", HIERARCHY_METHODS, lambda *a, **k: hd.hierarchical_test(*a, **k).findings),
    ],
    ids=["intervals", "hierarchy"],
)
def test_each_method_shows_progress_stops_and_gives_the_librarys_result(
    dashboard, hold, page, methods, run
):
    sample = {"Intervals": "lone_variable", "Hierarchy": "tight_group"}[page]
    title = next(each.title for each in hd.list_samples() if each.key == sample)
    dashboard.choose("Sample data set", title)
    expect(dashboard.sidebar).to_contain_text(title)
    dashboard.settle()
    for key, method in methods.items():
        hold.begin()
        if key == "default":
            dashboard.click_page(page)
        else:
            dashboard.set("Method", method.title)
        hold.cancel_and_run_again(dashboard)
        expect(dashboard.main).to_contain_text(f"Method: {method.title}")
        dashboard.settle()
        expect(dashboard.lead).to_contain_text("at most 5%" if method.vouched else method.assumes)
        expected = run(hd.load_sample(sample), method=key)["p_adjusted"]
        shown = pd.read_csv(dashboard.download())["p_adjusted"]
        assert sorted(shown) == pytest.approx(sorted(expected))


def test_the_comparison_and_the_other_estimators(dashboard, hold):
    hold.begin()
    dashboard.click_page("Compare methods")
    hold.cancel_and_run_again(dashboard)
    expect(dashboard.main.locator(".xtick")).to_have_count(len(INTERVAL_METHODS))

    dashboard.go("Lasso path")
    path = PathScreen(dashboard.page)
    for title, said, mine in [("Ridge", "ridge keeps all", 0), ("Relaxed Lasso", "relaxed", 1)]:
        dashboard.main.get_by_role("radio", name=title).click()
        expect(path.lead).to_contain_text([said])
        expect(path.root).to_have_count(1)
        path.drag(0.3, 0.9)
        lam = float(re.search(r"λ = ([\d.]+)", path.lead.inner_text())[1])
        expect(dashboard.main.get_by_role("heading", name=f"at λ = {lam:g}")).to_be_visible()
        expect(dashboard.sidebar.get_by_text("Use my λ (")).to_have_count(mine)


def test_an_uploaded_grouping_is_drawn_under_its_labels(dashboard, tmp_path):
    def upload(name, content):
        (tmp_path / name).write_text(content)
        dashboard.page.locator("input[type=file]").set_input_files(tmp_path / name)

    data, tree = hd.load_sample(), TreeScreen(dashboard.page)
    labels = {name: "<b>live</b>" if data.truth[name] else "idle" for name in data.names}
    dashboard.go("Hierarchy")
    dashboard.main.get_by_role("button", name="Settings").click()
    upload("other.csv", "gene,set\nnone,a\n")
    expect(dashboard.page.get_by_role("alert").filter(has_text="no variable")).to_be_visible()
    upload("groups.csv", "".join(f"{name},{label}\n" for name, label in labels.items()))
    expect(dashboard.lead).to_contain_text("your grouping")
    for label in set(labels.values()):
        expect(tree.picture).to_contain_text(label)

    dashboard.page.keyboard.press("Escape")
    dashboard.go("Data")
    dashboard.go("Hierarchy")
    expect(tree.picture).to_contain_text("idle")
    dashboard.set("Tree", "Complete linkage")
    expect(tree.picture).not_to_contain_text("idle")
    dashboard.set("Tree", "Your grouping")
    expect(tree.picture).to_contain_text("idle")
