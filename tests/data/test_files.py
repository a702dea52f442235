"""The files in tests/files, each against its right reading."""

import json
from pathlib import Path

import numpy as np
import pytest

import hdexplore as hd

FILES = Path(__file__).parents[1] / "files"
CASES = {case["name"]: case for case in json.loads((FILES / "cases.json").read_text())}
TOLD = {
    "missing_values_spelled_four_ways": ["6 cells in 5 variables", "predicted"],
    "missing_response_in_two_samples": ["2 samples with no yield: S04 and S16"],
    "duplicate_column_names": ["TP53 (2)"],
    "constant_column": ["same value in every sample: XIST"],
    "identical_columns": ["MYC = POU5F1"],
    "text_category_column": ["medium", "3 levels", "2 indicator", "glucose as the baseline"],
    "response_yes_no_mixed_case_stray_spaces": ["the event is Yes"],
    "response_coded_1_2": ["the event is 2"],
}


def cases(wanted):
    return [name for name, case in CASES.items() if wanted in case["expect"]]


def read(name):
    return hd.read_data(FILES / CASES[name]["files"][0], CASES[name]["response"])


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
    facts = {
        "n": data.n,
        "p": data.p,
        "names": list(data.names),
        "sample_ids": list(data.sample_ids),
        "family": data.family,
        "missing_cells": np.isnan(data.values).sum(),
        "response_sum": data.y.sum(),
        "event_count": data.y.sum(),
        "column_sums": np.nansum(data.values, axis=0).tolist(),
        "xy_sums": np.nansum(data.values * data.y[:, None], axis=0).tolist(),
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
    ("file", "cause"),
    [
        ("excel_title.xlsx", "Excel"),
        ("pandas.parquet", "Parquet"),
        ("r_data_frame.rds", "R data"),
        ("r_list_x_y.RData", "R data"),
        ("GSE000000_series_matrix.txt", "GEO"),
        ("genotypes.vcf", "VCF"),
        ("plink.bed", "PLINK"),
        ("plink.fam", "PLINK"),
        ("plink_recode_a.raw", "PLINK"),
        ("genes_in_rows.tsv", "Transpose"),
        ("r_ids_dots.csv", "Transpose"),
        ("r_ids_x_prefix.csv", "Transpose"),
    ],
)
def test_a_file_of_another_kind_is_named_and_not_misread(file, cause):
    with pytest.raises(hd.DataError, match=cause):
        hd.data.read_table(FILES / file)
