import csv
import gzip
import io
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdexplore as hd
from hdexplore.data import read_table

CLEAN = (Path(__file__).parents[1] / "files" / "clean.csv").read_text()
LINES = CLEAN.splitlines()


def upload(content):
    return io.BytesIO(content if isinstance(content, bytes) else content.encode())


def read(content, response="yield", **settings):
    return hd.read_data(upload(content), response, **settings)


def with_column(name, cells, *, first=False):
    pairs = zip(LINES, [name, *cells], strict=True)
    return "\n".join(f"{cell},{line}" if first else f"{line},{cell}" for line, cell in pairs)


def assert_clean(data):
    clean = read(CLEAN)
    assert data.names == clean.names
    np.testing.assert_array_equal(data.values, clean.values)
    np.testing.assert_array_equal(data.y, clean.y)


def each_line(change):
    return "\n".join(map(change, LINES))


FORMS = {
    "title above": "Yield study, 2024\n\n" + CLEAN,
    "padded title": "Yield study" + "," * 9 + "\n" + "," * 9 + "\n" + CLEAN,
    "title with a quote": '"Big" study\n' + CLEAN,
    "comments": "# made by a scanner, version 2\n" + CLEAN.replace("S05", "# lot 2\nS05"),
    "commented header": "# " + CLEAN,
    "note below": CLEAN + "\nSource: lab book 7\n",
    "totals below": CLEAN + "Total" + ",1.5" * 9,
    "unnamed totals below": CLEAN + "," + ",".join(map(str, pd.read_csv(upload(CLEAN)).sum()[1:])),
    "header repeated": "\n".join([*LINES[:12], LINES[0], *LINES[12:]]),
    "empty rows": CLEAN.replace("\nS1", "\n,,,\n\nS1"),
    "empty columns": each_line(lambda line: f",{line},,"),
    "rows end in a comma": LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",",
    "spaces after commas": CLEAN.replace(",", ", "),
    "aligned": each_line(lambda line: "".join(cell.rjust(9) for cell in line.split(","))),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": each_line(
        lambda s: '"' + s.replace(",", '","').replace(".", ",") + '"'
    ),
    "bars": CLEAN.replace(",", "|"),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "full-width digits": CLEAN.replace("11.48", "１１．４８"),
    "true minus signs": CLEAN.replace(",-", ",\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_gives_the_clean_result(form):
    data = read(FORMS[form])
    assert_clean(data)
    assert data.sample_ids[0] == "S01"


def test_skipped_lines_are_named():
    notes = " ".join(read("A title\n" + FORMS["totals below"]).notes)
    assert "line 1 (A title) and line 27 (Total)" in notes


@settings(max_examples=60)
@given(
    names=st.lists(
        st.text("abcéµß <>*$=+\"',;`-", min_size=1, max_size=8).map(lambda name: f"g{name}g"),
        min_size=1,
        max_size=6,
        unique=True,
    ),
    seed=st.integers(0, 1000),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
    missing=st.sampled_from(["", "NA", "NaN", "."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    index=st.booleans(),
    zipped=st.booleans(),
)
def test_a_random_table_reads_back_bit_for_bit(
    names, seed, marks, quoting, missing, encoding, newline, index, zipped
):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(12, len(names))) * 10.0 ** rng.integers(-20, 20, len(names))
    x[rng.integers(12), 1:] = np.nan
    frame = pd.DataFrame(x, columns=names).assign(y=rng.normal(size=12))
    style = {"sep": marks[0], "decimal": marks[1], "quoting": quoting, "lineterminator": newline}
    content = frame.to_csv(index=index, na_rep=missing, **style).encode(encoding)
    data = read(gzip.compress(content) if zipped else content, "y")
    assert data.names == tuple(names)
    np.testing.assert_array_equal(data.values, x)
    np.testing.assert_array_equal(data.y, frame["y"])


def test_a_table_of_many_blocks_keeps_its_order_and_finds_a_late_word():
    x = np.random.default_rng(0).normal(size=(60, 9000)).round(2)
    header = ",".join(["y", *(f"g{j}" for j in range(1, 9000))])
    rows = [",".join(map(repr, row)) for row in x.tolist()]
    np.testing.assert_array_equal(read("\n".join([header, *rows]), "y").values, x[:, 1:])
    rows[-1] += "x"
    with pytest.raises(hd.DataError, match=r"g8999 .* sample 60"):
        read("\n".join([header, *rows]), "y")


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(CLEAN)),
            st.integers(0, 80),
            st.sampled_from([*'",;\t \n\r#-.e\0\x1fµ', "", "inf", "1e999", "NA", '""', "S01"]),
        ),
        max_size=5,
    )
)
def test_a_damaged_file_gives_usable_data_or_a_data_error(edits):
    text = CLEAN
    for at, cut, inserted in edits:
        text = text[:at] + inserted + text[at + cut :]
    try:
        table = read_table(upload(text))
        data = table.dataset(table.suggested_response)
    except hd.DataError:
        return
    assert np.isfinite(data.y).all()
    assert (np.nanstd(data.values, axis=0) > 0).all()
    assert len(set(data.names)) == data.values.shape[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n \n,,\n", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        ("\n".join(LINES[:6]), "Too few rows.* 10 .* 5"),
        ("\n".join(LINES[1:]), "Line 1 .* header"),
        (each_line(lambda line: line.split(",")[-1]), "only one column"),
        (CLEAN.replace("8.294", "-Inf"), "GAPDH has an infinite value for sample S02"),
        (CLEAN.replace("8.294", "<0.01"), 'GAPDH .* "<0.01" for sample S02'),
        (CLEAN.replace("8.294", '"8,294"'), 'GAPDH .* "8,294" for sample S02'),
        (CLEAN.replace("22.32", "lost"), 'yield .* "lost" for sample S02'),
        (CLEAN.replace("S03", '"S03'), "Line 4 .* quotation mark"),
        (CLEAN.replace(LINES[-1], "S24"), "Line 25 .* 1 cell"),
        (with_column("dose", [f"{i}.5 mg" for i in range(24)]), '"0.5 mg" for sample S01'),
        (with_column("share", [f"{i}%" for i in range(24)], first=True), '"0%"'),
        ("yield\ta\n" + "".join(f"{i * i}\t1,{i:03}\n" for i in range(12)), "Line 2 .* 1,000"),
        ("yield;a\n" + "".join(f"{i * i};1.{i:03}\n" for i in range(12)) + "3;987", "1.000"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged"),
        (bytes(range(256)), "not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(hd.DataError, match=cause):
        read(content)


def test_a_source_that_cannot_be_read_is_refused(tmp_path):
    for source in (tmp_path / "absent.csv", tmp_path, io.StringIO(CLEAN), pd.DataFrame()):
        with pytest.raises(hd.DataError, match=r"cannot be opened|binary mode"):
            hd.read_data(source, "yield")


SHUFFLED = np.random.default_rng(0).permutation(24)


@pytest.mark.parametrize(
    ("name", "cells", "first"),
    [
        ("count", range(1, 25), False),
        ("k", SHUFFLED + 1, True),
        ("PatientID", SHUFFLED * 37, False),
        ("Unnamed: 0", SHUFFLED * 2, False),
        ("", np.arange(24) ** 2, True),
        ("tube", [f"{7 * i:04}" for i in SHUFFLED], True),
        ("remark", [f"note {i}" for i in SHUFFLED], False),
        ("run", [f"2024-01-{i + 1:02}" for i in SHUFFLED], False),
    ],
)
def test_an_id_or_a_row_number_is_left_out_and_named(name, cells, first):
    data = read(with_column(name, cells, first=first))
    assert_clean(data)
    assert (name or "column 1") in " ".join(data.notes)


@pytest.mark.parametrize("name", ["ID1", "BID", "lipid", "age"])
def test_whole_numbers_under_another_name_are_a_variable(name):
    assert read(with_column(name, SHUFFLED * 3)).names[-1] == name


def test_long_numeric_ids_keep_their_digits():
    ids = [str(10**18 + 7 * i) for i in range(24)]
    assert read(with_column("id", ids), exclude="sample").sample_ids == tuple(ids)


def test_repeated_subjects_are_the_groups_unless_cleared():
    content = with_column("subject", [f"P{i // 2}" for i in range(24)])
    assert read(content).groups.tolist() == [i // 2 for i in range(24)]
    assert read(content, groups=False).groups is None
    assert read(content, exclude=["subject"]).groups is None


def test_a_column_of_groups_is_no_variable():
    data = read(with_column("litter", [str(i % 12) for i in range(24)]), groups="litter")
    assert_clean(data)
    assert data.groups.tolist() == [i % 12 for i in range(24)]


def test_columns_take_the_roles_they_are_given():
    content = with_column("sex", ["F", "m", "M", "f", "F", "NA"] * 4)
    data = read(content, "YIELD", covariates=["sex", "MYC"], exclude=["ACTB"])
    assert list(data.covariates) == ["sex=m", "MYC"]
    assert data.names == ("GAPDH", "SEPT2", "MARCH1", "HLA-A", "TP53", "NKX2-1")
    assert data.covariates["sex=m"].tolist() == [0, 1, 1, 0, 0] * 4


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        ({"response": "yeild"}, "no column yeild.*Did you mean yield"),
        ({"response": "S03", "orientation": "samples_in_rows"}, "change the orientation"),
        ({"response": None}, 'response="yield"'),
        ({"covariates": ["age"]}, "no column age"),
        ({"covariates": ["yield"]}, "only one of"),
        ({"covariates": ["sample"]}, "too many for a category"),
    ],
)
def test_impossible_roles_are_refused(roles, cause):
    with pytest.raises(hd.DataError, match=cause):
        read(CLEAN, **roles)


def test_a_column_named_as_the_response_needs_no_naming():
    assert read(CLEAN.replace("yield", "outcome"), None).response == "outcome"


def test_a_table_describes_its_columns():
    table = read_table(upload(with_column("group", ["control", "case"] * 12)), "trial.csv")
    assert (table.name, table.shape, table.id_columns) == ("trial.csv", (24, 11), ("sample",))
    assert table.suggested_response == "yield"
    assert (table.levels("group"), table.levels("yield")) == (("case", "control"), ())
    assert table.suggested_event("group") == "case"
    assert (table.is_numeric("yield"), table.is_numeric("group")) == (True, False)
    assert table.preview(1, 2).to_dict("list") == {"sample": ["S01"], "ACTB": [11.48]}


def test_gene_names_turned_into_dates_are_pointed_out():
    assert "dates (2-Sep)" in " ".join(read(CLEAN.replace("SEPT2", "2-Sep")).notes)


@pytest.mark.parametrize("setting", ["FILE_BYTES", "EXPANDED_BYTES", "CELLS"])
def test_a_lowered_limit_is_named(setting, monkeypatch):
    monkeypatch.setenv(f"HDEXPLORE_MAX_{setting}", "200")
    with pytest.raises(hd.DataError, match=r"limit of 200 (bytes|cells)"):
        read(gzip.compress(CLEAN.encode()))


@pytest.mark.parametrize("setting", ["EXPANDED_BYTES", "CELLS"])
def test_a_gzip_bomb_is_refused_without_being_held(setting, monkeypatch):
    bomb = gzip.compress(b"0," * (1 << 20)) * 100
    monkeypatch.setenv(f"HDEXPLORE_MAX_{setting}", str(1 << 20))
    tracemalloc.start()
    try:
        with pytest.raises(hd.DataError, match="limit"):
            read(bomb)
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


def test_a_limit_cannot_be_raised(tmp_path, monkeypatch):
    monkeypatch.setenv("HDEXPLORE_MAX_FILE_BYTES", str(1 << 40))
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate((1 << 30) + 1)
    with pytest.raises(hd.DataError, match=r"huge\.csv is past the limit of 1 GB"):
        hd.read_data(tmp_path / "huge.csv", "y")


def test_riboflavin_matches_an_exact_parser(shared, real):
    frame = pd.read_csv(shared / "data/riboflavin.csv.gz", index_col=0, dtype=str)
    pd.testing.assert_frame_equal(
        real["riboflavin"].to_frame(), frame.drop(columns="y").map(float), check_exact=True
    )
