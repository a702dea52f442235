"""Excel workbooks. Each sheet becomes rows of cells, which are then read as those of a text."""

import io
import re
import string
import zipfile
from collections.abc import Iterator
from functools import reduce

from hdexplore import limits
from hdexplore.data.reading.grid import BREAK, Grid, split_rows
from hdexplore.data.reading.source import decoding
from hdexplore.errors import DataError

_CHUNK = 1 << 22
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+\d+)["'][^/>]*>""")
_PARTS = string.digits.encode(), string.ascii_uppercase.encode()
_SPARSE_CELLS, _SPARSENESS = 20_000_000, 20


def read_workbook(content: bytes, name: str) -> Iterator[tuple[str, Grid]]:
    """The title and the cells of each visible sheet."""
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

    def spelled(cell: object) -> str:
        if type(cell) is float:
            return repr(cell).removesuffix(".0")
        return " ".join(str(cell.value if isinstance(cell, CellError) else cell).split())

    with decoding(name, "workbook"):
        if content.startswith(b"PK"):
            _check_extent(zipfile.ZipFile(io.BytesIO(content)), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            with decoding(name, "workbook"):
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                limits.check_shape(sheet.height, sheet.width)
                rows = sheet.iter_rows(preserve_errors=True) if sheet.end else iter(())
                text = "\n".join(BREAK.join(map(spelled, row)) for row in rows)
            yield about.name, split_rows(text.encode(), name, BREAK)


def _check_extent(archive: zipfile.ZipFile, name: str) -> None:
    """Measure the sheets first, as the decoder allocates the whole rectangle around their cells."""
    if "xl/workbook.xml" not in archive.namelist():
        raise DataError(f"{name} is not an .xlsx or .xls workbook. Save it as one, or as CSV.")
    for member in archive.infolist():
        rows = columns = filled = 0
        with archive.open(member) as stream:
            rest = b""
            while chunk := stream.read(_CHUNK):
                text, _, rest = (rest[-_CHUNK:] + chunk).rpartition(b"<")
                if cells := _FILLED_CELL.findall(text):
                    places = b" ".join(cells)
                    letters, digits = (set(places.translate(None, k).split()) for k in _PARTS)
                    rows = max(rows, *map(int, digits))
                    columns = max(columns, *map(_column_number, letters))
                    filled += len(cells)
                    limits.CELLS.check(
                        rows * columns, f"{name}, with {rows:,} rows and {columns:,} columns,"
                    )
        if rows * columns > max(_SPARSE_CELLS, _SPARSENESS * filled):
            raise DataError(
                f"A sheet of {name} is nearly empty but reaches to row {rows:,} and column "
                f"{columns:,}. Delete the stray cells, or copy the table to a new workbook."
            )


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
