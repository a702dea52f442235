"""Input that is too large or damaged is refused, and not held."""

import bz2
import gzip
import io
import lzma
import tracemalloc

import openpyxl
import pyarrow as pa
import pytest

import hdexplore as hd
from hdexplore.data import open_file
from tests.data.writers import FORMATS, named, study

TABLE = study()[0]


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_keeps_to_the_limit_on_cells(form, monkeypatch):
    content = FORMATS[form](TABLE)
    monkeypatch.setenv("HDEXPLORE_MAX_CELLS", "100")
    with pytest.raises(hd.DataError, match="limit of 100 cells"):
        hd.read_data(named(content), "g0")


@pytest.mark.parametrize("form", ["xlsx", "parquet", "rds"])
def test_every_packed_format_keeps_to_the_limit_once_expanded(form, monkeypatch):
    content = FORMATS[form](TABLE)
    monkeypatch.setenv("HDEXPLORE_MAX_EXPANDED_BYTES", "500")
    with pytest.raises(hd.DataError, match=r"Once expanded.* 500 bytes"):
        open_file(named(content))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_a_bomb_is_refused_long_before_its_end(compress):
    piece = compress(b"a" * (1 << 23))
    bomb = named(piece * 1000)
    tracemalloc.start()
    try:
        with pytest.raises(hd.DataError, match="limit of 4 GB"):
            open_file(bomb)
        assert tracemalloc.get_traced_memory()[1] < 200 << 20
    finally:
        tracemalloc.stop()
    assert bomb.tell() < 100 * len(piece)


@pytest.mark.parametrize(("cell", "cause"), [("XFD1048576", "limit"), ("GA1048576", "stray")])
def test_a_far_cell_does_not_make_a_workbook_fill_the_memory(cell, cause):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = 1
    book.save(file := io.BytesIO())
    with pytest.raises(hd.DataError, match=cause):
        open_file(file)


@pytest.mark.parametrize("form", ["xlsx", "parquet", "rds"])
def test_a_file_that_was_cut_short_is_called_damaged(form):
    with pytest.raises(hd.DataError, match="damaged"):
        open_file(named(FORMATS[form](TABLE)[:-40]))


@pytest.mark.parametrize(("compress", "name"), [(zstd, "table.gz"), (bytes, "table.xz")])
def test_the_content_and_not_the_name_tells_the_compression(compress, name):
    data = hd.read_data(named(compress(TABLE.to_csv().encode()), name), "g0")
    assert data.y.tolist() == TABLE["g0"].tolist()
