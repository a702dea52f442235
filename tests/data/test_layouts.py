"""Variables in rows, counts, and the habits of workbooks."""

import datetime

import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore.data import read_table
from tests.data.writers import FORMATS, named, rows_of, study, workbook

X, TRAITS = study()
COUNTS = pd.DataFrame(np.random.default_rng(0).geometric(0.002, X.shape), X.index, X.columns)


def read(content, **settings):
    return hd.read_data(named(content), "weight", phenotypes=named(TRAITS.to_csv()), **settings)


def test_the_output_of_counting_programs_loses_its_annotations_and_tallies():
    genes = COUNTS.assign(__no_feature=9000).T.rename_axis("Geneid")
    genes = pd.DataFrame({"Chr": "chr1", "Length": range(700, 707)}, genes.index).join(genes)
    data = read("# Program:featureCounts\n" + genes.to_csv(sep="\t"))
    pd.testing.assert_frame_equal(data.to_frame(), COUNTS.astype(float), check_names=False)
    assert all(words in " ".join(data.notes) for words in ("Chr and Length", "__no_feature"))


def test_another_column_can_name_the_variables():
    genes = X.T.rename_axis("probe").assign(symbol=["NA", "nan", "b", "c", "d", "d"])
    assert read(genes.to_csv()).names == tuple(X.columns)
    assert read(genes.to_csv(), id_column="symbol").names == ("NA", "nan", "b", "c", "d", "d (2)")


def test_numbers_can_name_both_variables_and_samples():
    numbers = {label: 500 - 7 * i for i, label in enumerate(X.index)}
    genes = X.rename(numbers).T.set_axis([7157, 60, 2597, 4609, 1, 2])
    data = hd.read_data(
        named(genes.to_csv()), "weight", phenotypes=named(TRAITS.rename(numbers).to_csv())
    )
    assert (data.names[0], data.y.tolist()) == ("7157", TRAITS["weight"].tolist())


def test_a_row_of_classes_under_the_header_can_be_the_response():
    frame = X.assign(status=["case", "control"] * 12)[["status", *X.columns]].T
    data = hd.read_data(named(frame.to_csv()), "status")
    assert (data.p, data.y.tolist()) == (6, [1, 0] * 12)


def test_the_orientation_can_be_given():
    content = X.T.to_csv()
    assert read_table(named(content)).shape == (6, 25)
    assert read_table(named(content), orientation="variables_in_rows").shape == (24, 7)
    with pytest.raises(hd.DataError, match="orientation must be"):
        read_table(named(content), orientation="rows")


def test_genes_can_be_the_samples():
    frame = X.join(TRAITS["weight"]).rename_axis("gene")
    assert hd.read_data(named(frame.to_csv()), "weight").n == 24


def test_counts_are_pointed_out_and_become_log_counts_per_million():
    content = COUNTS.assign(silent=0).T.rename_axis("gene").to_csv()
    assert read_table(named(content)).looks_like_counts
    assert not read_table(named(X.to_csv())).looks_like_counts
    assert not read_table(named((COUNTS % 3).to_csv())).looks_like_counts
    assert "raw counts" in " ".join(read(content).notes)
    totals = COUNTS.sum(axis=1).to_numpy()[:, None]
    prior = 2 * totals / totals.mean()
    expected = np.log2((COUNTS + prior) / (totals + 2 * prior) * 1e6)
    np.testing.assert_allclose(read(content, log_cpm=True).values, expected)
    with pytest.raises(hd.DataError, match="negative"):
        read((X - 8).to_csv(), log_cpm=True)


def test_remarks_beside_and_below_a_table_are_left_out():
    rows = [[None, *row] for row in rows_of(X)]
    rows[3] += [None] * 12 + ["check this", 3.5]
    rows[4] += [None] * 13 + [4.5]
    data = read(workbook(Data=[*rows, [], [None, "Exported by", "the core facility"]]))
    np.testing.assert_array_equal(data.values, X)


def test_genes_in_rows_that_became_dates_are_pointed_out():
    rows = [list(row) for row in rows_of(X.T)]
    rows[2][0] = datetime.date(2019, 9, 2)
    data = read(workbook(Data=rows))
    assert data.names[1] == "2-Sep"
    assert "dates (2-Sep)" in " ".join(data.notes)


@pytest.mark.parametrize("cell", ["#DIV/0!", datetime.date(2024, 5, 1)])
def test_an_error_or_a_date_among_numbers_is_named(cell):
    rows = [list(row) for row in rows_of(X)]
    rows[5][2] = cell
    with pytest.raises(hd.DataError, match=f'g1 .*"{cell}" for sample S05'):
        read(workbook(Data=rows))


def test_a_faulty_sheet_is_not_passed_over_for_a_smaller_one():
    book = workbook(Data=rows_of(X)[1:], Samples=TRAITS)
    with pytest.raises(hd.DataError, match=r"Line 1 of table \(Data\)"):
        hd.read_data(named(book), "weight")


def test_the_names_of_the_variables_can_come_last():
    assert read(X.T.assign(gene=X.columns).to_csv(index=False)).names == tuple(X.columns)


@pytest.mark.filterwarnings("error")
def test_infinite_values_in_the_first_column_are_named():
    with pytest.raises(hd.DataError, match="g0 has an infinite"):
        hd.read_data(named(X.assign(g0=np.inf).to_csv(index=False)), "g1")


@pytest.mark.parametrize("place", [0, 6])
def test_the_column_that_is_unlike_the_others_is_suggested_as_the_response(place):
    frame = X.copy()
    frame.insert(place, "weight", TRAITS["weight"])
    assert read_table(named(frame.to_csv())).suggested_response == "weight"


@pytest.mark.filterwarnings("error")
def test_a_signalling_nan_is_just_a_missing_value():
    values = X.to_numpy(copy=True)
    values.view(np.uint64)[[1, -1], 2] = 0x7FF00000000007A2
    data = read(FORMATS["rds"](pd.DataFrame(values, X.index, X.columns)))
    assert (data.p, np.isnan(data.values).sum()) == (6, 2)


def test_a_row_that_groups_the_samples_is_not_the_header():
    rows = [["group", *["control"] * 12, *["treated"] * 12], *rows_of(X.T)]
    np.testing.assert_array_equal(read(workbook(Data=rows)).values, X)


def test_a_row_of_units_is_left_out_and_named():
    header, *rows = rows_of(X)
    data = read(workbook(Data=[header, [None, *["mg/L"] * 6], *rows]))
    np.testing.assert_array_equal(data.values, X)
    assert "line 2 (mg/L)" in " ".join(data.notes)


@pytest.mark.filterwarnings("error")
def test_vanishing_values_are_no_counts():
    with pytest.raises(hd.DataError, match="need counts"):
        read((X * 1e-320).to_csv(), log_cpm=True)
