"""Naming the columns of an expression table and its sample sheet."""

import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore.data import Origin, read_table
from tests.data.writers import named

RNG = np.random.default_rng(0)
IDS = [f"M{i}" for i in range(40)]
COUNTS = pd.DataFrame(RNG.poisson(300, (8, 40)), [f"ENSG{j:04}" for j in range(8)], IDS)
SHEET = pd.DataFrame(
    {
        "Sex": RNG.choice(["F", "M"], 40),
        "Liver TG (mg/g)": RNG.normal(size=40),
        "Age (weeks)": RNG.integers(10, 30, 40),
        "Batch": np.arange(40) % 8 + 1,
        "Notes": "",
    },
    pd.Index(IDS, name="Sample"),
)
TG = "Liver TG (mg/g)"


def table(genes=COUNTS, sheet=SHEET, **files):
    return read_table(named(genes.to_csv()), phenotypes=named(sheet.to_csv()), **files)


def test_the_statistics_beside_the_samples_are_no_samples():
    headings = ["baseMean", "log2FoldChange", "logFC", "pvalue", "P.Value", "adj.P.Val", "padj"]
    results = table(COUNTS.assign(symbol=list("abcdefgh"), **dict.fromkeys(headings, -0.5)))
    assert results.looks_like_counts
    data = results.dataset(TG, log_cpm=True)
    np.testing.assert_array_equal(data.values, table().dataset(TG, log_cpm=True).values)
    assert "symbol can name the variables" in " ".join(data.notes)


def test_genes_are_not_named_by_a_column_of_classes_before_their_names():
    genes = COUNTS.rename_axis("Gene ID").reset_index().set_axis(["protein_coding"] * 8)
    assert table(genes.rename_axis("Biotype")).dataset(TG).names == tuple(COUNTS.index)


@pytest.mark.parametrize("keyword", ["covariates", "categorical"])
def test_numbered_batches_are_a_category(keyword):
    coded = table().dataset(TG, **{keyword: ["Batch"]})
    lettered = table(sheet=SHEET.assign(Batch="b" + SHEET["Batch"].astype(str)))
    assert np.array_equal(coded.covariates, lettered.dataset(TG, covariates=["Batch"]).covariates)
    assert "The numbers in Batch are taken as codes" in " ".join(coded.notes)


def test_an_empty_list_fits_numbered_batches_as_a_trend():
    data = table().dataset(TG, covariates=["Batch", "Age (weeks)"], categorical=[])
    assert list(data.covariates) == ["Batch", "Age (weeks)"]


def test_stored_origins_keep_their_reading_of_numbered_batches(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "b", "y"])
    frame.assign(batch=np.arange(30) % 3).to_csv(tmp_path / "a.csv", index=False)
    settings = {"source": "a.csv", "response": "y", "covariates": ["batch"]}
    earlier, now = (
        Origin.from_json({"kind": "file", "settings": settings}),
        Origin("file", settings),
    )
    assert list(earlier.load(tmp_path).covariates) == ["batch"]
    assert list(now.load(tmp_path).covariates) == ["batch=1", "batch=2"]
    assert [Origin.from_json(origin.to_json()) for origin in (earlier, now)] == [earlier, now]


def test_a_category_leaves_the_rest_of_a_covariate_file_in():
    given = named(SHEET[["Age (weeks)", "Batch"]].to_csv())
    data = table(sheet=SHEET[[TG]], covariate_file=given).dataset(categorical=["Batch"])
    assert set(data.covariates) == {"Age (weeks)", *(f"Batch={k}" for k in range(2, 9))}


def test_a_range_names_the_columns_between_unless_it_is_a_column():
    sheet = SHEET.assign(**{name: RNG.normal(size=40) for name in ("a", "b", "c", "a-b")})
    data = table(sheet=sheet).dataset(TG, covariates=["a-c", "a-b"], exclude=["ENSG0001-ENSG0003"])
    assert (list(data.covariates), data.p) == (["a", "b", "c", "a-b"], 5)
    with pytest.raises(hd.DataError, match="no column c-a"):
        table(sheet=sheet).dataset(TG, covariates=["c-a"])


@pytest.mark.parametrize(
    ("response", "hint"),
    [("tg", f"Did you mean {TG}?"), (None, f": Sex, {TG}, Age (weeks), Batch and Notes.")],
)
def test_a_refusal_leads_to_the_column(response, hint):
    with pytest.raises(hd.DataError) as refusal:
        table().dataset(response)
    assert str(refusal.value).endswith(hint)


def test_neither_sex_nor_notes_are_suggested_as_the_response():
    assert table().suggested_response == TG
