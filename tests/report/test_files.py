import csv
import io
import re
import runpy
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import hdexplore as hd
from hdexplore.charts.tables import to_csv
from hdexplore.data import Origin
from hdexplore.methods import catalogue
from hdexplore.report import FILES, Settings, analyse
from hdexplore.report.paragraph import WORDS
from hdexplore.report.saving import save

NAMES = ["=1+1", "<img src=x onerror=alert(1)>", "**a**", 'a"b', "$x$", "</script>", "{x}\\'''"]


def report_on(origin, folder=".", alpha=0.05, **methods):
    data = origin.load(folder)
    return analyse(data, Settings.of(data, origin, alpha, **methods))


@pytest.fixture(scope="module")
def odd(study, tmp_path_factory):
    """A folder with data whose names look like code, and the report on them."""
    folder, response = tmp_path_factory.mktemp("odd"), "</title>{alpha}<b>"
    names = dict(zip(study.columns, NAMES, strict=False)) | {"weight": response}
    study.rename(columns=names).to_csv(folder / "it's.csv")
    origin = Origin("file", {"source": "it's.csv", "response": response, "exclude": ["g9"]})
    tree = {"<b>first</b>": NAMES[:2], "=2+2": NAMES[2:]}
    report = report_on(origin, folder, hierarchy={"tree": tree}, group={"variables": NAMES})
    report.save(folder)
    return folder, report


def test_names_stay_text_in_the_report(odd):
    page = BeautifulSoup(odd[1].files["report.html"].decode(), "html.parser")
    assert not page.select("img, b, [src], link")
    assert len(page.select("script")) == 5
    assert page.h1.text == "What is linked to </title>{alpha}<b>"
    assert ", ".join(NAMES) in [cell.text for cell in page.select("td")]


def test_a_spreadsheet_finds_no_formula(odd):
    cells = {
        cell
        for name in ("findings.csv", "coefficients.csv")
        for row in csv.reader(io.StringIO(odd[1].files[name].decode("utf-8-sig")))
        for cell in row
    }
    assert {"'=1+1", *NAMES[1:]} <= cells
    assert not [cell for cell in cells if cell.startswith("=")]


def test_a_long_group_fits_in_a_spreadsheets_cells_and_loses_no_name():
    names = tuple(f"gene{j}" for j in range(9000))
    table = pd.DataFrame({"variables": [names, ("a",)], "size": [9000, 1]})
    cells = pd.read_csv(io.BytesIO(to_csv(table)), keep_default_na=False).filter(like="variables")
    assert cells.map(len).max(axis=None) < 32_767
    assert ["".join(row) for row in cells.to_numpy()] == [", ".join(names), "a"]


def test_the_script_gives_the_very_numbers_of_the_files(odd, monkeypatch):
    folder, report = odd
    monkeypatch.chdir(folder)
    again = runpy.run_path("analysis.py")
    written = pd.read_csv("coefficients.csv", dtype=str)
    numbers = ["estimate", "ci_low", "ci_high", "p_value", "p_adjusted"]
    table = again["fit"].table.sort_values("p_value", kind="stable")
    assert written[numbers].map(float).to_numpy().tolist() == table[numbers].to_numpy().tolist()
    assert again["test"].findings.equals(report.results.test.findings)
    assert again["group"] == report.results.group


def test_the_script_refuses_other_data(odd, tmp_path, monkeypatch):
    pd.read_csv(odd[0] / "it's.csv").head(50).to_csv(tmp_path / "it's.csv", index=False)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="not the data"):
        runpy.run_path(str(odd[0] / "analysis.py"))


def test_the_script_repeats_a_simulation_on_a_sample(tmp_path):
    base = Origin("sample", {"key": "no_signal"})
    report = report_on(Origin("simulation", {"active": 0, "rng": 4}, base))
    report.save(tmp_path)
    assert runpy.run_path(str(tmp_path / "analysis.py"))["fit"].table.equals(
        report.results.fit.table
    )
    assert b"What an empty result means" in report.files["report.html"]


def test_the_archive_holds_the_same_files(odd):
    with zipfile.ZipFile(io.BytesIO(odd[1].zipped())) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == odd[1].files
    assert list(odd[1].files) == list(FILES)


def test_every_method_has_its_sentence_and_every_citation_its_reference():
    assert set(WORDS["intervals"]) == {*catalogue.INTERVAL_METHODS, "least-squares"}
    assert set(WORDS["hierarchy"]) == set(catalogue.HIERARCHY_METHODS)
    assert set(WORDS["adjustments"]) == set(catalogue.ADJUSTMENTS)
    assert set(WORDS["rules"]) == {*catalogue.RULES, "flat"}
    assert set(WORDS["trees"]) == {*catalogue.TREES, "own"}
    fields = set(re.findall(r"\{(\w+)\}", str(WORDS))) - {
        "alpha",
        "errors",
        "lam",
        "penalty",
        "sums",
    }
    assert fields == set(WORDS["references"])


def test_the_paragraph_follows_the_settings():
    origin = Origin("simulation", {"n": 60, "p": 20, "family": "binomial"})
    methods = report_on(
        origin,
        alpha=0.01,
        intervals={"method": "classic", "adjustment": "benjamini-yekutieli", "lam": 0.1},
        hierarchy={"tree": "complete", "rule": "size"},
    ).methods
    for said in (
        "logistic",
        "λ = 0.1, which the analyst chose",
        "complete linkage",
        "rate of 0.01",
    ):
        assert said in methods.paragraph
    assert catalogue.INTERVAL_METHODS["classic"].assumes in methods.paragraph
    authors = [reference.split()[0] for reference in methods.references]
    assert "Benjamini" in authors
    assert "Holm" not in authors


@pytest.mark.parametrize(("p", "plentiful"), [(5, True), (80, False)])
def test_the_report_says_when_least_squares_was_used(p, plentiful):
    report = analyse(hd.simulate(n=60, p=p))
    paragraph, page = report.methods.paragraph, report.files["report.html"].decode()
    assert ("Method: Least squares" in page) == plentiful
    assert ("Method: De-sparsified Lasso" in page) != plentiful
    assert ("least squares" in paragraph) == plentiful
    assert paragraph.count("screened the variables") == 1


def test_the_report_names_the_event_of_its_log_odds():
    data = hd.simulate(n=60, p=20, family="binomial")
    status = ["ill" if y else "well" for y in data.y]
    report = analyse(hd.Dataset.from_arrays(data.values, status, response="status", event="ill"))
    assert "the odds of status = ill (30 events)" in report.methods.paragraph
    assert "log odds of status = ill" in report.files["report.html"].decode()


@pytest.mark.parametrize("failing", range(4))
def test_a_save_that_breaks_off_changes_nothing(tmp_path, monkeypatch, failing):
    before = {"a": "old a", "c": "old c", "mine": "kept"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    rename, calls = Path.rename, iter(range(9))

    def interrupted(path, target):
        rename(path, target)
        if next(calls) == failing:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save(dict.fromkeys("abc", b"new"), tmp_path, overwrite=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


def test_a_save_overwrites_only_if_asked_and_only_its_own(tmp_path):
    (tmp_path / "mine").write_text("kept")
    save({"a": b"1"}, tmp_path, overwrite=False)
    with pytest.raises(hd.DataError, match="already holds a"):
        save({"a": b"2", "b": b"2"}, tmp_path, overwrite=False)
    save({"a": b"3"}, tmp_path, overwrite=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "a": "3",
        "mine": "kept",
    }
