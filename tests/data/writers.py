"""Tables written in each supported format, as in-memory files."""

import io
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import rdata


def named(content, name="table"):
    file = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    file.name = name
    return file


def rows_of(frame):
    """The header and the rows, with the index as the first column."""
    cells = frame.astype(object).where(frame.notna(), None)
    return [[frame.index.name, *frame.columns], *cells.itertuples(name=None)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows_of(rows) if isinstance(rows, pd.DataFrame) else rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def r_file(value, write=rdata.write_rds):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "file"), value)
        return Path(folder, "file").read_bytes()


def for_r(frame):
    index, columns = (pd.Index(labels, object) for labels in (frame.index, frame.columns))
    return frame.set_axis(index).set_axis(columns, axis=1)


def series_matrix(values, samples):
    def line(heading, cells):
        return "\t".join([heading, *(f'"{cell}"' for cell in cells)]) + "\n"

    head = line("!Series_title", ["A study"]) + line("!Sample_geo_accession", samples.index)
    for key, column in samples.items():
        head += line("!Sample_characteristics_ch1", (f"{key}: {cell}" for cell in column))
    table = values.T.rename_axis("ID_REF").to_csv(sep="\t", na_rep="null")
    return f"{head}!series_matrix_table_begin\n{table}!series_matrix_table_end\n".encode()


def study(n=24, p=6, seed=0):
    """Variables, and a sample sheet with a response, over the same IDs."""
    rng = np.random.default_rng(seed)
    ids = pd.Index([f"S{i:02}" for i in range(1, n + 1)], name="sample")
    x = pd.DataFrame(rng.normal(8, 2, (n, p)).round(3), ids, [f"g{j}" for j in range(p)])
    traits = {"age": rng.integers(20, 80, n), "weight": rng.normal(70, 9, n).round(2)}
    return x, pd.DataFrame(traits, ids)


FORMATS = {
    "csv": lambda frame: frame.to_csv().encode(),
    "csv2": lambda frame: frame.to_csv(sep=";", decimal=",", na_rep="NA").encode(),
    "write.table": lambda frame: frame.to_csv(
        sep=" ", index_label=False, quoting=2, na_rep="NA"
    ).encode(),
    "xlsx": lambda frame: workbook(Notes=[["Read me"]], Data=[["A title"], [], *rows_of(frame)]),
    "parquet": lambda frame: frame.to_parquet(),
    "rds": lambda frame: r_file(for_r(frame)),
    "rda": lambda frame: r_file({"table": for_r(frame)}, rdata.write_rda),
}
