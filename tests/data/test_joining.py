import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore.data import Origin
from tests.data.writers import named, rows_of, series_matrix, study, workbook

X, TRAITS = study()
SHUFFLED = TRAITS.sample(frac=1, random_state=0)


def csv(frame, name="table.csv", **options):
    return named(frame.to_csv(**options), name)


def read(x=X, traits=SHUFFLED, response="weight", **settings):
    return hd.read_data(csv(x), response, phenotypes=csv(traits, "traits.csv"), **settings)


def assert_joined(data):
    assert data.names == tuple(X.columns)
    np.testing.assert_array_equal(data.values, X)
    np.testing.assert_array_equal(data.y, TRAITS["weight"])


def test_columns_of_the_phenotype_file_are_no_variables():
    assert_joined(data := read())
    assert "Not used: age" in " ".join(data.notes)
    assert read(covariates=["age"]).covariates["age"].tolist() == TRAITS["age"].tolist()


def test_a_sample_without_phenotypes_is_left_out_and_named():
    data = read(traits=SHUFFLED.drop("S03"))
    assert data.y.tolist() == TRAITS["weight"].drop("S03").tolist()
    assert "but not S03" in " ".join(data.notes)


@pytest.mark.parametrize(
    "spell", [str.lower, "bam/{}.sorted.bam".format, lambda label: label.replace("S0", "S")]
)
def test_ids_match_in_another_spelling(spell):
    assert_joined(data := read(X.rename(index=spell).T))
    assert "only after ignoring" in " ".join(data.notes)


def test_ids_that_differ_only_in_spelling_are_not_guessed_at():
    with pytest.raises(hd.DataError, match="differ only in spelling"):
        read(X.rename({"S01": "s1", "S02": "s01"}))
    exact = {"S01": "s1", "S02": "s01"}
    assert_joined(read(X.rename(exact), SHUFFLED.rename(exact)))


def test_row_numbers_do_not_take_the_place_of_ids():
    assert_joined(read(X.reset_index(), SHUFFLED.reset_index()))
    with pytest.raises(hd.DataError, match="No sample ID"):
        read(X.reset_index(), SHUFFLED.rename("T{}".format).reset_index())
    with pytest.raises(hd.DataError, match="No sample ID"):
        read(X.reset_index(drop=True), TRAITS.set_axis(pd.RangeIndex(1, 25, name="id")))


def test_rows_are_paired_by_position_only_if_neither_file_has_ids():
    response = TRAITS[["weight"]]
    data = hd.read_data(csv(X, index=False), phenotypes=csv(response, index=False))
    assert_joined(data)
    assert "row by row" in " ".join(data.notes)
    with pytest.raises(hd.DataError, match="no column of IDs"):
        hd.read_data(csv(X), phenotypes=csv(response, index=False))
    with pytest.raises(hd.DataError, match=r"24 samples .* 23"):
        hd.read_data(csv(X, index=False), phenotypes=csv(response[1:], index=False))


def test_the_id_column_is_found_anywhere_and_can_be_chosen():
    traits = SHUFFLED.assign(tube=SHUFFLED.index).set_axis(TRAITS.index.rename("planned"))
    assert_joined(read(traits=traits, phenotype_id_column="tube"))
    assert_joined(read(traits=traits.rename("P{}".format)))


def test_two_id_columns_that_pair_the_rows_differently_need_a_choice():
    traits = SHUFFLED.assign(tube=SHUFFLED.index).set_axis(TRAITS.index.rename("planned"))
    with pytest.raises(hd.DataError, match="planned and tube"):
        read(traits=traits)


def test_subjects_in_the_phenotype_file_are_groups():
    traits = TRAITS.assign(patient=[f"P{i // 2}" for i in range(24)])[::-1]
    assert read(traits=traits).groups.tolist() == [i // 2 for i in range(24)]


def test_replicate_columns_share_their_phenotypes_and_are_groups():
    data = read(pd.concat([X, X + 1]).T)
    assert data.y.tolist() == TRAITS["weight"].tolist() * 2
    assert data.groups.tolist() == list(range(24)) * 2


def test_a_column_in_both_files_has_to_agree():
    assert read(X.join(TRAITS["weight"])).p == 6
    with pytest.raises(hd.DataError, match=r"weight, .* other values"):
        read(X.join(TRAITS["weight"] + 1))


def test_a_covariate_file_gives_all_its_columns_or_those_named():
    others = SHUFFLED[["age"]].assign(sex=["f", "m", "m"] * 8)
    for names, expected in ((), ["age", "sex=f"]), (["age"], ["age"]):
        data = read(traits=SHUFFLED[["weight"]], covariate_file=csv(others), covariates=names)
        assert list(data.covariates) == expected
        assert data.covariates["age"].tolist() == TRAITS["age"].tolist()


@pytest.mark.parametrize("above", [[], [["Samples"]], [["Date", "3 May"], ["Run by", "AB"]]])
def test_a_sample_sheet_in_the_same_workbook_is_joined(above):
    sheets = {"Samples": above + rows_of(SHUFFLED), "Genes": X.T.rename_axis("gene")}
    assert_joined(hd.read_data(named(workbook(**sheets)), "weight"))


@pytest.mark.parametrize("title", [["Sample sheet"], [None, "Measured"], ["About", "Measured"]])
def test_a_title_over_two_columns_is_not_their_header(title):
    sheet = workbook(Samples=[title, *rows_of(SHUFFLED[["weight"]])])
    assert_joined(hd.read_data(csv(X), phenotypes=named(sheet)))


def test_the_sheets_can_be_chosen():
    book = workbook(Raw=2**X, Log=X, Before=TRAITS + 1, After=SHUFFLED)
    assert_joined(hd.read_data(named(book), "weight", sheet="Log", phenotype_sheet="After"))
    with pytest.raises(hd.DataError, match=r"no sheet log\. Its sheets are Raw, Log"):
        hd.read_data(named(book), "weight", sheet="log")


def test_a_series_matrix_without_values_serves_as_the_phenotype_file():
    series = series_matrix(X[[]], SHUFFLED)
    assert_joined(hd.read_data(csv(X.T), "weight", phenotypes=named(series)))
    with pytest.raises(hd.DataError, match="supplementary"):
        hd.read_data(named(series), "weight")


def test_an_origin_repeats_a_simulation_on_joined_files(tmp_path):
    X.to_csv(tmp_path / "x.csv")
    SHUFFLED.to_csv(tmp_path / "p.csv")
    files = Origin("file", {"source": "x.csv", "phenotypes": "p.csv", "response": "weight"})
    origin = Origin.from_json(Origin("simulation", {"rng": 3}, files).to_json())
    assert origin.load(tmp_path).digest == hd.simulate(design=read(), rng=3).digest


@pytest.mark.parametrize(
    "values",
    [
        [],
        {"kind": ["file"], "settings": {}},
        {"kind": "file", "settings": {"response": "y"}},
        {"kind": "file", "settings": {"source": "x.csv", "colour": "red"}},
        {"kind": "file", "settings": {"source": "x.csv", "exclude": 3}},
        {"kind": "sample", "settings": {"key": "khan", "phenotypes": "p.csv"}},
        {"kind": "simulation", "settings": {"n": {}}},
    ],
)
def test_an_origin_that_was_tampered_with_is_refused(values):
    with pytest.raises(hd.DataError, match="setting"):
        Origin.from_json(values)


def test_an_empty_column_chosen_for_the_ids_matches_nothing():
    x = named("".join(f",{line}\n" for line in X.to_csv().splitlines()))
    with pytest.raises(hd.DataError, match="No sample ID"):
        hd.read_data(x, "weight", phenotypes=csv(TRAITS), id_column="column 1")


def test_the_phenotypes_can_be_in_rows_too():
    assert_joined(read(X.T, SHUFFLED.T))


def test_a_phenotype_file_needs_a_header():
    with pytest.raises(hd.DataError, match="numbers where the header should be"):
        hd.read_data(csv(X), phenotypes=csv(TRAITS["weight"], header=False))
