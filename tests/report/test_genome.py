"""The command and the report on genotypes, for one response and for several."""

import json
import os
import runpy
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
from typer.testing import CliRunner

import hdexplore as hd
from hdexplore.cli import main, running
from hdexplore.methods.genome import responses
from hdexplore.report import FILES, GENOME_FILES, Settings
from hdexplore.report.paragraph import describe
from tests.data.genotype_writers import Study
from tests.genome_files import SPACING, write_study

STUDY = "study --phenotypes study.pheno --covariates age"
SEVERAL = f"{STUDY} --response height,weight,noise,ill"
HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
def analyse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_study(tmp_path, missing=0.01)
    return lambda line, *more: CliRunner().invoke(main, ["analyse", *line.split(), *more])


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_one_response_gives_regions_and_repeats(analyse):
    run = analyse(f"{STUDY} --response height --min-maf 0.05 --components 1 --out a")
    assert "inflation factor" in run.stdout
    assert f"  1:{71 * SPACING:,}, rs70 (adjusted p" in run.stdout
    assert set(contents("a")) == {*FILES, *GENOME_FILES}
    bed = pd.read_csv("a/findings.bed", sep="\t", header=None).to_numpy()
    assert bed[:, :4].tolist() == [
        [1, 71 * SPACING - 1, 71 * SPACING, "rs70"],
        [3, 51 * SPACING - 1, 51 * SPACING, "rs250"],
    ]
    for table in map(pd.read_csv, ("a/coefficients.csv", "a/loci.csv")):
        assert set(table["counted"] + table["other"]) == {"AG"}
    page = Path("a/report.html").read_text("utf-8")
    assert ('id="genome"' in page, 'id="path"' in page) == (True, False)
    methods = Path("a/methods.txt").read_text("utf-8")
    assert ("1 principal component" in methods, "sum-type" in methods) == (True, False)
    assert "frequency of at least 5% and a call rate of at least 90%" in methods
    assert analyse("--settings a/settings.json --out b").exit_code == 0
    assert contents("b").keys() == contents("a").keys()
    assert [name for name, text in contents("b").items() if text != contents("a")[name]] == []
    assert len(runpy.run_path("a/analysis.py")["scan"].table) == 300

    calls = bytearray(Path("study.bed").read_bytes())
    calls[500] ^= 3
    Path("study.bed").write_bytes(calls)
    assert "other data" in analyse("--settings a/settings.json --out c").stderr


def test_sets_of_several_files_repeat_and_a_table_takes_the_place_of_their_results(analyse, study):
    sets = [Study.draw(seed=k) for k in (0, 1)]
    for k, each in enumerate(sets, 1):
        each.people, each.variants = sets[0].people, each.variants.assign(CHROM=k, ID=".")
        for path in list(each.bed(Path()).parent.glob("a.*")):
            path.rename(path.with_stem(f"chr{k}"))
    assert "26 variants" in analyse("chr1 chr2.bed --out a").stdout
    assert analyse("--settings a/settings.json --out b").exit_code == 0
    assert runpy.run_path("b/analysis.py")["data"].p == 26
    study.to_csv("table.csv")
    analyse("table.csv --response weight --out a --overwrite")
    assert set(contents("a")) == set(FILES)


@pytest.mark.parametrize(("variants", "validated"), [(50, True), (2100, False)])
def test_the_methods_claim_cross_validation_only_where_it_is_done(tmp_path, variants, validated):
    data = hd.read_data(Study.draw(n=60, p=variants, missing=0).bed(tmp_path))
    test, fit = hd.hierarchical_test(data), hd.desparsified_lasso(data, ["rs1"])
    assert ("cross-validation" in describe(Settings.of(data), test, fit).paragraph) == validated


def test_several_responses_resume_and_repeat(analyse):
    real = responses.hierarchical_test

    def stop_at_the_third(data, *rest, **keywords):
        if data.response == "noise":
            raise KeyboardInterrupt
        return real(data, *rest, **keywords)

    with mock.patch.object(responses, "hierarchical_test", stop_at_the_third):
        assert analyse(f"{SEVERAL} --overall --out a").exit_code != 0
    assert os.listdir("a") == [running.PROGRESS]  # noqa: PTH208
    run = analyse(f"{SEVERAL} --overall --out a")
    assert "Took 2 responses from an earlier run" in run.stdout
    assert "Over all 4 responses together" in run.stdout
    assert analyse("--settings a/settings.json --out b").exit_code == 0
    assert [name for name, text in contents("a").items() if text != contents("b")[name]] == []
    assert list(pd.read_csv("a/overview.csv")) == ["region", "height", "weight", "noise", "ill"]
    assert len(Path("a/findings.bed").read_text().splitlines()) == 4
    again = runpy.run_path("a/analysis.py")["result"].findings
    assert again["p_overall"].tolist() == pytest.approx(pd.read_csv("a/findings.csv")["p_overall"])


def test_names_of_responses_stay_text_and_one_may_hold_a_comma(analyse, study):
    y = study.iloc[:, -1]
    table = study.iloc[:, :10].assign(**{"=1+1": y, HOSTILE: -y + study.iloc[:, 2]})
    table.to_csv("two.csv")
    assert analyse("two.csv --out a --response", f"=1+1,{HOSTILE}").exit_code == 0
    assert HOSTILE not in Path("a/report.html").read_text("utf-8")
    assert list(pd.read_csv("a/overview.csv"))[1] == "'=1+1"
    assert "findings.bed" not in contents("a")

    study.iloc[:, :10].assign(**{"dose, mg": y}).to_csv("one.csv")
    assert analyse("one.csv --out b --response", "dose, mg").exit_code == 0
    saved = json.loads(Path("b/settings.json").read_text())
    assert saved["data"]["origin"]["settings"]["response"] == "dose, mg"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--response height,hieght", "hieght"),
        ("--response height,weight --level 0.9", "--level"),
        ("--response height --scheduler unused", "name several"),
        ("--response height,weight --scheduler nowhere", "scheduler"),
        ("--response height --components 99", "--components"),
    ],
)
def test_bad_options_give_one_line_and_no_files(analyse, options, cause):
    run = analyse(f"{STUDY} {options} --out a")
    (message,) = run.stderr.splitlines()
    assert (run.exit_code, cause in message, Path("a").exists()) == (1, True, False)


def test_a_prefix_and_the_data_folder_reach_the_dashboard(analyse, tmp_path):
    with mock.patch("streamlit.web.cli.main"), mock.patch.dict(os.environ):
        assert CliRunner().invoke(main, ["./study", "--data-dir", "."]).exit_code == 0
        assert os.environ["HDEXPLORE_FILE"] == str(tmp_path.resolve() / "study.bed")
        assert os.environ["HDEXPLORE_DATA_DIR"] == str(tmp_path.resolve())
