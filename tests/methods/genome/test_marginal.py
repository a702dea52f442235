import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hdexplore as hd
from hdexplore.methods.genome import marginal
from hdexplore.methods.genome.marginal import marginal_scan
from tests.genome_files import write_study


def plink(folder, prefix, phenotypes, response, covariate):
    """The table of `plink2 --glm`, with effects turned to the .bim's first allele."""
    if not shutil.which("plink2"):
        pytest.skip("plink2 is not on PATH")
    line = ["plink2", "--bfile", prefix, "--pheno", phenotypes, "--pheno-name", response]
    line += ["--covar", phenotypes, "--covar-name", covariate, "--threads", "1", "--memory", "700"]
    line += ["--glm", "hide-covar", "omit-ref", "no-x-sex", "cols=+beta", "--out", folder / "plink"]
    subprocess.run(line, check=True, capture_output=True)
    (file,) = folder.glob(f"plink.{response}.glm.*")
    return pd.read_csv(file, sep="\t", index_col="ID").dropna(subset="P")


def assert_agrees(scan, theirs, tolerance):
    theirs = theirs[theirs.index.isin(scan.table.index)]
    ours = scan.table.loc[theirs.index]
    assert len(ours) > 0.95 * len(scan.table)
    assert (ours["counted"].astype(str) == theirs["A1"]).all()
    assert (ours["n"] == theirs["OBS_CT"]).all()
    assert (abs(ours["estimate"] - theirs["BETA"]) / theirs["SE"]).max() < 20 * tolerance
    np.testing.assert_allclose(ours["std_error"], theirs["SE"], rtol=tolerance)
    log_p = -np.log10(theirs["P"].astype(float))
    np.testing.assert_allclose(ours["neg_log10_p"], log_p, rtol=5 * tolerance, atol=tolerance)


@pytest.mark.parametrize(("response", "tolerance"), [("hdl", 2e-5), ("albino", 5e-3)])
def test_it_agrees_with_plink_on_the_mice(shared, tmp_path, response, tolerance):
    prefix, sheet = shared / "data" / "mice", shared / "data" / "mice.pheno"
    data = hd.read_data(
        f"{prefix}.bed", response=response, phenotypes=sheet, covariates=["sex"], components=0
    )
    assert_agrees(marginal_scan(data), plink(tmp_path, prefix, sheet, response, "sex"), tolerance)


@pytest.mark.parametrize(("response", "tolerance"), [("weight", 2e-5), ("ill", 2e-3)])
def test_missing_calls_are_dropped_as_plink_drops_them(tmp_path, response, tolerance):
    files = write_study(tmp_path, missing=0.04)
    data = hd.read_data(**files, response=response, covariates=["age"], components=0)
    scan = marginal_scan(data)
    assert scan.table["n"].min() < data.n - 15
    theirs = plink(tmp_path, tmp_path / "study", files["phenotypes"], response, "age")
    assert_agrees(scan, theirs, tolerance)


def test_a_table_with_gaps_gets_least_squares_on_the_complete_rows():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 3)), rng.normal(size=40)
    x[:7, 1] = np.nan
    row = marginal_scan(hd.Dataset.from_arrays(x, y)).table.iloc[1]
    line = stats.linregress(x[7:, 1], y[7:])
    assert row[["n", "estimate", "std_error", "p_value"]].tolist() == pytest.approx(
        [33, line.slope, line.stderr, line.pvalue]
    )


def test_the_screen_is_close_to_the_fits_and_the_strongest_are_fitted(tmp_path, monkeypatch):
    data = hd.read_data(**write_study(tmp_path, missing=0.04), response="ill", covariates=["age"])
    monkeypatch.setattr(marginal, "_EXACT_CELLS", 0)
    monkeypatch.setattr(marginal, "_FEWEST_EXACT", 30)
    quick, exact = marginal_scan(data).table, marginal_scan(data, exact=True).table
    fitted = quick["test"] == "Wald"
    assert (fitted.sum(), set(exact["test"])) == (30, {"Wald"})
    assert fitted[exact["p_value"] < 1e-3].all()
    np.testing.assert_allclose(quick["p_value"][fitted], exact["p_value"][fitted], rtol=1e-6)
    np.testing.assert_allclose(quick["p_value"], exact["p_value"], atol=0.01)


def test_a_variable_that_separates_the_classes_gets_firths_estimate():
    y = np.repeat([0, 1], 30)
    carrier = np.arange(60) >= 50
    x = np.column_stack([carrier, np.arange(60) % 3]).astype(float)
    row = marginal_scan(hd.Dataset.from_arrays(x, y)).table.iloc[0]
    # In a two-by-two table, that is the odds ratio with a half added to each cell.
    assert (row["test"], row["estimate"]) == ("Firth", pytest.approx(np.log(10.5 * 30.5 / 10.25)))


def test_what_a_covariate_determines_is_not_tested_and_nothing_underflows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2000, 3))
    y = x[:, 0] + rng.normal(size=2000) / 4
    table = marginal_scan(hd.Dataset.from_arrays(x, y, covariates=2 * x[:, 1])).table
    assert table["p_value"].isna().tolist() == [False, True, False]
    assert table["neg_log10_p"].iloc[0] == pytest.approx(1000 * np.log10(17), rel=0.05)


def test_components_take_out_the_inflation_of_two_populations(tmp_path):
    files = write_study(tmp_path, drift=0.6)
    scan = marginal_scan(hd.read_data(**files, response="height"))
    ignoring = marginal_scan(hd.read_data(**files, response="height", components=0))
    assert scan.inflation < 1.4
    assert ignoring.inflation > 3
    assert ignoring.inflation_before is None
    assert scan.inflation_before == pytest.approx(ignoring.inflation, rel=0.05)
