"""GEO series matrices: a table of probes by samples, under lines that describe the samples."""

import pandas as pd

from hdexplore.data.reading.grid import Grid, split_rows
from hdexplore.errors import DataError

_BEGIN, _END = b"!series_matrix_table_begin", b"!series_matrix_table_end"


def is_series_matrix(content: bytes) -> bool:
    """Whether a text starts as a series matrix does."""
    return content[:100].lstrip(b'\r\n"').startswith((b"!Series_", b"!Sample_"))


def read_series_matrix(content: bytes, name: str) -> tuple[Grid, pd.DataFrame]:
    """The measurements, and a row for each sample with its accession and characteristics."""
    begin, end = content.find(_BEGIN), content.rfind(_END)
    if not 0 <= begin < end:
        raise DataError(f"{name} is a GEO series matrix that was cut short. Download it again.")
    lines = [line for line in content[:begin].splitlines() if line.startswith(b"!Sample_")]
    about = split_rows(b"\n".join(lines), name, "\t")
    fields: dict[str, dict[int, str]] = {"sample": {}}
    for heading, *cells in map(about.row, range(len(about))):
        field = heading.removeprefix("!Sample_")
        if field == "geo_accession":
            fields["sample"] = dict(enumerate(cells))
        elif field == "title" or field.startswith("source_name"):
            fields[field.removesuffix("_ch1")] = dict(enumerate(cells))
        elif field.startswith("characteristics"):
            # A sample that lacks a characteristic has its later ones moved up a line.
            for i, cell in enumerate(cells):
                key, colon, value = cell.partition(":")
                key, value = (key.strip(), value) if colon else ("characteristics", cell)
                key += "" if field.endswith("ch1") else f" ({field[-3:]})"
                while value and i in fields.setdefault(key, {}):
                    key += "'"
                if value:
                    fields[key][i] = value.strip()
    samples = pd.DataFrame(fields, dtype=object).sort_index()

    table = content[begin + len(_BEGIN) : end]
    values = split_rows(b"\n" * content.count(b"\n", 0, begin) + table, name, "\t")
    return values, samples.loc[:, samples.nunique(dropna=False) > 1]
