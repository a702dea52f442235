"""The methods that a report has on request."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

import hdexplore as hd
from hdexplore.charts.tables import to_csv
from hdexplore.cli import main
from hdexplore.report import FILES, FURTHER_FILES, Settings, analyse
from hdexplore.report.further import FURTHER
from hdexplore.report.responses import RESPONSES_FILES

ODD = "<img src=x onerror=alert(1)>{x}"
FIRST = "study.csv --response weight"


@pytest.fixture
def command(study, tmp_path, monkeypatch):
    """Run it beside study.csv, in which one effect has an odd name and the other has gaps."""
    monkeypatch.chdir(tmp_path)
    table = study.rename(columns={"g0": ODD}).assign(g3=study["g2"] + study["g3"] / 2)
    table.iloc[:3, 1] = np.nan
    table.to_csv("study.csv")
    return lambda line: CliRunner().invoke(main, ["analyse", *line.split()])


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def page_of(content):
    return BeautifulSoup(content.decode(), "html.parser")


def test_each_method_gets_its_part_and_both_the_settings_and_the_script_repeat_it(command):
    run = command(f"{FIRST} --all --alpha 0.01 --nodes 20 --set stability.threshold=0.8 --out a")
    files = contents("a")
    assert set(files) == {*FILES, *FURTHER_FILES}
    page = page_of(files["report.html"])
    assert not page.select("img")
    for key, method in FURTHER.items():
        assert f"{method.title}: {page.select_one(f'#{key} .lead').text}" in run.stdout
        assert page.select(f"#{key}:has(figure) table")
    assert "Shah RD, Bühlmann P (2018)" in files["methods.txt"].decode()
    assert command("--settings a/settings.json --out b").exit_code == 0
    assert [name for name, content in contents("b").items() if content != files[name]] == []

    again = runpy.run_path("a/analysis.py")
    for key, method in FURTHER.items():
        assert to_csv(method.part(again[key], again["test"]).csv) == files[method.file]
    assert set(again["stability"].selected) == {ODD, "g1"}
    assert (again["stability"].threshold, again["post_selection"].level) == (0.8, 0.99)
    assert (again["model_set"].alpha, again["missing"].alpha) == (0.01, 0.01)
    assert pd.read_csv("a/edges.csv").iloc[:, :2].to_numpy().tolist() == [["g2", "g3"]]


def test_a_method_that_does_not_apply_says_why_and_the_rest_stay(command):
    run = command(f"{FIRST} --exclude g1 --missing --design --network-model ising --out a")
    files = contents("a")
    assert (run.exit_code, set(files)) == (0, {*FILES, "mimics.csv"})
    page = page_of(files["report.html"])
    assert "needs variables with two values" in page.select_one("#network").text
    assert "No cell is missing" in page.select_one("#missing").text
    assert "Network: not run." in run.stdout
    assert b"Ising" not in files["methods.txt"]
    assert "network" not in runpy.run_path("a/analysis.py")


def test_two_valued_variables_get_an_ising_network_around_the_findings(command):
    chain = hd.simulate(300, 6, ["x3"], correlation=0.8)
    (chain.to_frame() > 0).astype(int).assign(y=chain.y).to_csv("signs.csv", index=False)
    command("signs.csv --response y --network --out a")
    again = runpy.run_path("a/analysis.py")["network"]
    assert len(again.edges) > 2
    assert pd.read_csv("a/edges.csv")["coupling"].tolist() == pytest.approx(again.edges["coupling"])
    assert "Ravikumar P" in Path("a/methods.txt").read_text("utf-8")


def test_options_change_and_drop_what_the_settings_ask_for(command):
    command(f"{FIRST} --design --set model-set.max-size=2 --out a")
    command("--settings a/settings.json --no-design --set model_set.rng=4 --nodes g2,g3 --out b")
    saved = json.loads(Path("b/settings.json").read_text())
    assert [key for key in saved if key in FURTHER] == ["model_set", "network"]
    assert (saved["model_set"]["max_size"], saved["model_set"]["rng"]) == (2, 4)
    assert saved["network"]["nodes"] == ["g2", "g3"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--set threshold=0.8", "SECTION.KEYWORD=VALUE"),
        ("--set stability.treshold=0.8", "It has method, bound"),
        ("--set stability.threshold=high", "cannot be “high”"),
        ("--set stability.threshold=NaN", "cannot be saved"),
        ("--set stability.threshold=7", "at most 1, not 7"),
        ("--set stability.bound=tight", "r-concave"),
        ("--network-model potts", "ising"),
        ("--nodes g2,h3", "'h3' is not a variable"),
        ("--response weight,g19 --residuals", "one response at a time"),
        ("--response weight,g19 --set path.estimator=ridge", "hierarchical test alone"),
    ],
)
def test_a_slip_is_refused_in_one_line(command, options, cause):
    run = command(f"{FIRST} {options} --out a")
    (message,) = run.stderr.splitlines()
    assert (run.exit_code, cause in message, Path("a").exists()) == (1, True, False)


def test_overwriting_removes_the_tables_of_the_earlier_run_and_no_others(command):
    command(f"{FIRST} --design --residuals --set residuals.draws=19 --out a")
    pd.read_csv("a/residual_tests.csv").assign(remark="mine").to_csv("a/residual_tests.csv")
    for name in ("edges.csv", "findings.bed"):
        Path("a", name).write_bytes(Path("a/mimics.csv").read_bytes())
    mine = {"residual_tests.csv", "edges.csv", "findings.bed"}
    refused = command("a/mimics.csv --out a --overwrite")
    assert "would take the place of a/mimics.csv" in refused.stderr
    command(f"{FIRST} --out a --overwrite")
    assert set(contents("a")) == {*FILES, *mine}
    command("study.csv --response weight,g19 --out a --overwrite")
    assert set(contents("a")) == {*RESPONSES_FILES, *mine}


def test_no_table_takes_the_place_of_the_data(command):
    Path("study.csv").rename("models.csv")
    run = command("models.csv --response weight --model-set --out . --overwrite")
    assert "would take the place of models.csv" in run.stderr


@pytest.mark.parametrize(
    ("key", "keywords", "said"),
    [
        ("stability", {"method": "classic", "bound": "unimodal"}, "it can be exceeded"),
        ("stability", {"bound": "r-concave", "expected_false": 2}, "false selections to 2."),
        ("post_selection", {"method": "randomised", "sigma": 1}, "Rasines DG"),
        ("post_selection", {"method": "polyhedral", "lam": 0.5}, "no error rate is guaranteed"),
        ("model_set", {"method": "cox-battey", "max_size": 2}, "Battey HS, Cox DR (2018)"),
        ("residuals", {"method": "classic", "draws": 19, "group": ["g5"]}, "against 19 sets"),
        ("network", {"method": "classic", "adjustment": "benjamini-yekutieli"}, "Janková J"),
    ],
)
def test_the_paragraph_follows_the_settings(study, key, keywords, said):
    data = hd.Dataset.from_arrays(study.drop(columns="weight"), study["weight"])
    report = analyse(data, Settings.of(data, **{key: keywords}))
    assert said in str(report.methods)
    promise = report.results.further[0].part.promise
    assert promise.startswith("No error rate is promised: the λ") == ("lam" in keywords)


def test_survival_times_keep_the_methods_that_suit_them(command):
    data = hd.simulate(120, 15, ["x1"], design="independent", family="cox")
    data.to_frame().assign(days=data.y, died=data.status).to_csv("times.csv", index=False)
    run = command("times.csv --response days --status died --ties breslow --all --out a")
    assert {"stability.csv", "edges.csv"} == set(contents("a")) - set(FILES)
    assert "Residual tests: not run." in run.stdout
    methods = Path("a/methods.txt").read_text("utf-8")
    assert ("Breslow's rule" in methods, "sandwich" in methods) == (True, False)
