"""The files in tests/files, each against its right reading."""

import json
from pathlib import Path

import numpy as np
import pytest

import hdexplore as hd

FILES = Path(__file__).parents[1] / "files"
CASES = {case["name"]: case for case in json.loads((FILES / "cases.json").read_text())}
TOLD = {
    "excel_gene_names_turned_into_dates": ["dates (2-Sep and 1-Mar)", "kept"],
    "genes_in_rows_phenotypes_reordered_with_extra_people": [
        "8 variables in rows",
        "no measurements: S25, S27 and S26",
    ],
    "ids_leading_zeros_lost_in_phenotype_file": ["leading zeros (001 and 1)"],
    "r_mangled_ids_x_prefix": ["X that R puts before a digit (X001 and 001)"],
    "r_mangled_ids_dot_for_dash": ["dots, dashes and spaces (A.1 and A-1)"],
    "missing_values_spelled_four_ways": ["6 cells in 5 variables", "predicted"],
    "missing_response_in_two_samples": ["2 samples with no yield: S04 and S16"],
    "duplicate_column_names": ["TP53 (2)"],
    "constant_column": ["same value in every sample: XIST"],
    "identical_columns": ["MYC = POU5F1"],
    "text_category_column": ["medium", "3 levels", "2 indicator", "glucose as the baseline"],
    "response_yes_no_mixed_case_stray_spaces": ["the event is Yes"],
    "response_coded_1_2": ["the event is 2"],
    "plink_case_control_in_fam": ["the event is 2", "-9 or 0", "3 samples with no PHENOTYPE"],
    "plink_headerless_phenotype_file": ["-9 in PHENO1 means missing", "no PHENO1: P07"],
    **dict.fromkeys(
        [
            "plink_missing_genotypes",
            "plink_raw_additive",
            "plink2_pgen_pvar_psam",
            "vcf_with_phenotype_file",
        ],
        ("9 calls are missing", "predicted from neighbouring variants"),
    ),
}


def cases(wanted):
    return [name for name, case in CASES.items() if wanted in case["expect"]]


def read(name):
    case = CASES[name]
    phenotypes = case["phenotypes"] and FILES / case["phenotypes"]
    return hd.read_data(FILES / case["files"][0], case["response"], phenotypes=phenotypes)


@pytest.mark.parametrize("name", cases("same_as"))
def test_another_form_reads_like_the_clean_file(name):
    data, clean = read(name), read("clean")
    assert data.names == clean.names
    np.testing.assert_array_equal(data.values, clean.values)
    np.testing.assert_array_equal(data.y, clean.y)


@pytest.mark.parametrize("name", cases("n"))
def test_the_facts_of_a_file_hold(name):
    data, expected = read(name), dict(CASES[name]["expect"])
    if expected.pop("must_tell_user", None):
        assert all(words in " ".join(data.notes) for words in TOLD[name])
    values = data.to_frame().to_numpy()
    facts = {
        "chromosomes": data.genotypes and list(data.variants["chromosome"]),
        "n": data.n,
        "p": data.p,
        "names": list(data.names),
        "sample_ids": list(data.sample_ids),
        "family": data.family,
        "missing_cells": np.isnan(values).sum(),
        "response_sum": data.y.sum(),
        "event_count": data.y.sum(),
        "column_sums": np.nansum(values, axis=0).tolist(),
        "xy_sums": np.nansum(values * data.y[:, None], axis=0).tolist(),
    }
    for fact, value in expected.items():
        assert facts[fact] == pytest.approx(value, abs=1e-4), fact


@pytest.mark.parametrize("name", cases("refused"))
def test_a_bad_file_is_refused_with_its_cause(name):
    with pytest.raises(hd.DataError) as refusal:
        read(name)
    for words in CASES[name]["expect"]["mentions"]:
        assert words.lower() in str(refusal.value).lower()


@pytest.mark.parametrize(
    "file",
    [
        "r_expression_set.rds",
        "r_matrix_column.RData",
        "r_sparse_and_samples.RData",
        "r_unnamed_columns_xz.rda",
        "excel_97.xls",
    ],
)
def test_other_objects_of_r_and_old_workbooks_read_like_the_clean_file(file):
    data, clean = hd.read_data(FILES / file, "yield"), read("clean")
    assert data.names == clean.names
    np.testing.assert_array_equal(data.values, clean.values)
    np.testing.assert_array_equal(data.y, clean.y)


def test_factors_and_missing_values_of_r_keep_their_meaning():
    file = FILES / "r_expression_set.rds"
    data = hd.read_data(file, "high", covariates=["batch"])
    assert (data.n, data.family) == (23, "binomial")
    assert list(data.covariates) == ["batch=1", "batch=3"]


def test_riboflavin_is_the_same_from_r(shared, real):
    data = hd.read_data(shared / "data/riboflavin.RData")
    assert data.names == real["riboflavin"].names
    np.testing.assert_allclose(data.values, real["riboflavin"].values, atol=1e-6)


def test_a_sparse_matrix_whose_offsets_are_damaged_is_refused():
    with pytest.raises(hd.DataError, match="damaged"):
        hd.read_data(FILES / "r_sparse_damaged.RData", "yield")
