"""Agreement with glmnet and hdi on real data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hdexplore as hd


@pytest.mark.parametrize("name", ["riboflavin", "eyedata", "simgwas"])
def test_lasso_matches_glmnet(real, reference, name):
    answers = reference("lasso")[name]
    path = hd.lasso_path(real[name], [answer["lambda"] for answer in answers])
    for level, answer in enumerate(answers):
        found = path.at(answer["lambda"])
        difference = found.sub(pd.Series(answer["coef"]), fill_value=0)
        assert difference.abs().max() < 1e-5
        assert path.intercept[level] == pytest.approx(answer["intercept"], abs=1e-5)


def test_cross_validation_matches_glmnet(real, reference):
    answer = reference("cross_validation")
    cv = hd.cross_validate(real["eyedata"], folds=answer["fold"], lambdas=answer["lambda"])
    assert_allclose(cv.mean, answer["mean"], rtol=1e-5)
    assert_allclose(cv.se, answer["se"], rtol=1e-5)
    assert (cv.lambda_min, cv.lambda_1se) == (answer["lambda_min"], answer["lambda_1se"])


@pytest.mark.parametrize("name", ["eyedata", "riboflavin"])
def test_classic_intervals_match_hdi(real, reference, name):
    answer = reference(f"desparsified_{name}")
    settings = {"lam": answer["lambda"], "lam_nodewise": answer["lambda_nodewise"]}
    table = hd.desparsified_lasso(real[name], method="classic", **settings).table
    robust = hd.desparsified_lasso(real[name], method="classic", noise="sandwich", **settings).table
    error = np.array(answer["std_error"])
    assert list(table.index) == answer["variable"]
    assert abs((table["estimate"] - answer["estimate"]) / error).max() < 1e-3
    assert_allclose(table["std_error"], error, rtol=1e-3)
    assert_allclose(robust["std_error"], answer["std_error_sandwich"], rtol=1e-3)
    assert_allclose(table["p_value"], answer["p_value"], rtol=5e-3)
    assert_allclose(table["p_adjusted"], answer["p_holm"], rtol=5e-3)


def test_the_default_locates_the_simulated_snps(real):
    findings = hd.hierarchical_test(real["simgwas"]).findings
    active = {f"SNP.{number}" for number in range(991, 1001)}
    assert (findings["size"] <= 20).sum() >= 3
    assert all(active.intersection(variables) for variables in findings["variables"])


def test_the_default_locates_the_gene_that_splitting_finds_in_riboflavin(real):
    findings = hd.hierarchical_test(real["riboflavin"]).findings
    assert any("YXLD_at" in names and len(names) <= 20 for names in findings["variables"])
