"""What visitors send stays theirs, and stays text."""

import csv

import numpy as np
import pandas as pd
from playwright.sync_api import expect

AWKWARD = [
    "<img src=x onerror=alert(1)>",
    "**a** _b_ ~~c~~",
    "$x$ &amp;",
    "=1+1",
    'a"b `c`',
]
MORE_AWKWARD = [":red[y] :smile:", "[a](b) www.a.org a@b.org -> -- %{x}"]


def write_table(path, active, response="y"):
    """A table in which exactly the `active` columns have a strong effect."""
    rng = np.random.default_rng(0)
    names = [*active, *(f"noise{j}" for j in range(10))]
    table = pd.DataFrame(rng.standard_normal((80, len(names))), columns=names)
    table[response] = table[active].sum(axis=1) + rng.standard_normal(80) / 2
    path.parent.mkdir(exist_ok=True)
    table.to_csv(path, index=False)
    return path


def test_two_visitors_at_once_see_only_their_own_data(visit, tmp_path):
    tabs = {"alice_gene": visit(), "bob_gene": visit()}
    for name, tab in tabs.items():
        tab.upload(write_table(tmp_path / name / "table.csv", [name]), "y")
    for title in ("Lasso path", "Hierarchy", "Intervals"):
        for tab in tabs.values():
            tab.go(title)
        for name, other in (("alice_gene", "bob_gene"), ("bob_gene", "alice_gene")):
            expect(tabs[name].main).to_contain_text(name)
            expect(tabs[name].main).not_to_contain_text(other)
    assert "bob" not in tabs["alice_gene"].download().read_text("utf-8")
    expect(visit().sidebar).not_to_contain_text("table.csv")


def test_names_stay_text(dashboard, tmp_path):
    response = "<b>y</b> *z*"
    dashboard.upload(write_table(tmp_path / "_a_ $b$.csv", AWKWARD, response), response)
    expect(dashboard.lead).to_contain_text(response)
    expect(dashboard.main.locator(".xtitle", has_text=response)).to_be_visible()
    expect(dashboard.main).to_contain_text("_a_ $b$.csv")

    dashboard.go("Intervals")
    for name in AWKWARD:
        expect(dashboard.lead).to_contain_text(name)
        expect(dashboard.main.locator(".ytick", has_text=name[:11])).to_be_visible()
    expect(dashboard.main.locator("img, .katex, em, strong, del")).to_have_count(0)

    dashboard.main.get_by_test_id("stDataFrame").hover()
    expect(dashboard.main.get_by_role("button", name="Search")).to_be_visible()
    expect(dashboard.main.get_by_role("button", name="CSV")).to_have_count(1)
    with dashboard.download().open(encoding="utf-8-sig") as file:
        names = {row[0] for row in csv.reader(file)}
    assert names >= {*AWKWARD, "'=1+1"} - {"=1+1"}
    assert "=1+1" not in names


def test_a_refusal_quotes_the_file_as_text_and_keeps_the_data(dashboard):
    before = dashboard.lead.inner_text()
    dashboard.source("Upload")
    for name in MORE_AWKWARD:
        table = pd.DataFrame({"y": np.sqrt(range(20)), name: [np.inf, *np.sin(range(19))]})
        file = {"name": "t.csv", "mimeType": "text/csv", "buffer": table.to_csv().encode()}
        dashboard.main.locator("input[type=file]").first.set_input_files(file)
        expect(dashboard.main.get_by_role("alert")).to_have_count(0)
        dashboard.main.get_by_role("button", name="Use this table").click()
        expect(dashboard.main.get_by_role("alert")).to_contain_text(name)
        expect(dashboard.main.get_by_role("alert").get_by_role("link")).to_have_count(0)
    assert dashboard.lead.inner_text() == before
