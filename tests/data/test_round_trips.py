"""Random tables, written in every supported form, read back equal."""

import bz2
import gzip
import io
import lzma
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdexplore as hd
from hdexplore.data import open_file
from tests.data.writers import FORMATS, named, series_matrix


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table", content)
        archive.writestr("__MACOSX/._table", b"")
    return file.getvalue()


@st.composite
def studies(draw):
    letters = st.text("abcéµß<>*$=+\"',;`-", min_size=1, max_size=6)
    names = draw(st.lists(letters.map("g{}g".format), min_size=2, max_size=12, unique=True))
    n, rng = draw(st.integers(12, 20)), np.random.default_rng(draw(st.integers(0, 1000)))
    pattern = draw(st.sampled_from(["S{}", "{:03}", "A-{}", "mouse {}"]))
    ids = pd.Index([pattern.format(i) for i in rng.permutation(n)], name="sample")
    # A workbook keeps 15 digits or so.
    x = rng.normal(size=(n, len(names))) * 10.0 ** rng.integers(-20, 20, len(names))
    x = np.vectorize(lambda value: float(f"{value:.13e}"))(x)
    x[rng.integers(n), 1:] = np.nan
    return pd.DataFrame(x, ids, names), pd.DataFrame({"y": rng.normal(size=n).round(6)}, ids)


def assert_read_back(data, x, traits):
    assert (data.names, data.sample_ids) == (tuple(x.columns), tuple(x.index))
    np.testing.assert_array_equal(data.values, x)
    np.testing.assert_array_equal(data.y, traits["y"])


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=10)
@given(studies())
def test_one_file(form, turned, study):
    frame = study[0].join(study[1])
    content = FORMATS[form](frame.T.rename_axis(columns=None) if turned else frame)
    assert_read_back(hd.read_data(named(content), "y"), *study)


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=10)
@given(studies(), st.booleans(), st.sampled_from(list(FORMATS)))
def test_two_files(form, study, turned, other_form):
    x, traits = study
    content = FORMATS[form](x.T.rename_axis(columns=None) if turned else x)
    phenotypes = named(FORMATS[other_form](traits.sort_values("y")))
    assert_read_back(hd.read_data(named(content), phenotypes=phenotypes), x, traits)


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
@settings(max_examples=5)
@given(studies())
def test_a_series_matrix_under_any_compression(compress, study):
    assert_read_back(hd.read_data(named(compress(series_matrix(*study)))), *study)


def test_every_number_is_rounded_as_python_rounds_it():
    rng = np.random.default_rng(0)
    doubles = rng.integers(2**62 - 2**59, 2**62 + 2**59, 3000).view(np.float64).tolist()
    doubles += rng.integers(2**63 - 2**53, size=1000).view(np.float64).tolist()
    halfway = [(Decimal(v) + Decimal(np.nextafter(v, np.inf))) / 2 for v in doubles]
    cells = [f"{v:.{digits}e}" for v in halfway for digits in (16, 17, 18, 25)]
    cells += [form % v for v in doubles for form in ("%r", "%.5f", "%.17g", "-%.3E")]
    cells += [str(2**power + step) for power in (53, 54, 63, 64) for step in range(-4, 5)]
    cells += ["0", "-0.0", "0e5", ".5", "5.", "+3", "0." + "0" * 30 + "12", "0" * 30, "1e400"]
    text = "id,value\n" + "".join(f"r,{cell}\n" for cell in cells)
    numbers = open_file(named(text)).sheet("").numbers[:, 1]
    assert numbers.tobytes() == np.array([float(cell) for cell in cells]).tobytes()


@pytest.mark.parametrize("cell", ["1e", "1e+", "e5", "1.2.3", "1 2", "--1", "1-", "0x10", "-."])
def test_what_only_starts_like_a_number_is_a_word(cell):
    sheet = open_file(named(f"a,b\nx,{cell}\ny,2")).sheet("")
    assert sheet.words[:, 1].tolist() == [True, False]
