"""Tables on the page and as files, under the same headings everywhere."""

import csv

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.column_config import Column, NumberColumn, TextColumn

from hdexplore.data import Dataset

_PREVIEW_ROWS, _PREVIEW_VARIABLES = 100, 40
_NUMBER = "%.3g"
_COLUMNS = {
    "variable": Column("Variable"),
    "variables": TextColumn("Variables", width=260),
    "size": NumberColumn("Size"),
    "verdict": TextColumn("Verdict"),
    "estimate": NumberColumn("Estimate", format=_NUMBER),
    "std_error": NumberColumn("Standard error", format=_NUMBER),
    "ci_low": NumberColumn("Low", format=_NUMBER, help="The interval's lower end."),
    "ci_high": NumberColumn("High", format=_NUMBER, help="The interval's upper end."),
    "p_value": NumberColumn("p-value", format="%.2g", help="As if it were the only one tested."),
    "p_adjusted": NumberColumn(
        "Adjusted p-value", format="%.2g", help="Allows for all the tests. Compare this with α."
    ),
    "r_squared": NumberColumn("R²", format="%.2f"),
    "lasso": NumberColumn("Lasso estimate", format=_NUMBER),
    "relaxed": NumberColumn("Relaxed estimate", format=_NUMBER),
    "ridge": NumberColumn("Ridge estimate", format=_NUMBER),
    "label": TextColumn("Your group"),
    "standardised": NumberColumn("Per standard deviation", format=_NUMBER),
    "true_members": TextColumn("True effects in it"),
    "truth": NumberColumn("True effect", format=_NUMBER),
    "identical_to": TextColumn("Identical to"),
    "aliased_with": TextColumn("Aliased with", help="Variables that nearly reproduce this one."),
}


def show(
    table: pd.DataFrame, *, alt: str, file_name: str | None = None, p_values: bool = False
) -> None:
    """Draw a table of results, and offer it as a CSV file if `file_name` is given.

    The index is shown if it has a name. Tuples of names are joined, and blank columns hidden.
    With `p_values`, every column holds them.
    """
    config = {str(name): NumberColumn(format="%.2g") for name in table if p_values} | _COLUMNS
    table = table.reset_index(drop=table.index.name is None)
    for column, kind in table.dtypes.items():
        if kind == np.dtype(object):
            table[column] = [", ".join(c) if isinstance(c, tuple) else c for c in table[column]]
    filled = [column for column in table.columns if not table[column].eq("").all()]
    st.dataframe(
        table, hide_index=True, column_order=filled, column_config=config, placeholder="", alt=alt
    )
    if file_name:
        st.download_button(
            "Download CSV",
            lambda: to_csv(table),
            file_name,
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV in which a spreadsheet finds no formula.

    Text that begins like one gets a leading apostrophe, the spreadsheets' own mark for text. The
    byte-order mark tells Excel that the file is UTF-8.
    """
    inert = table.replace(r"^(\s*[=+\-@])", r"'\1", regex=True)
    return inert.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def preview(corner: pd.DataFrame, whole: tuple[int, int], *, alt: str) -> None:
    """Draw the top left `corner` of a user's table, whose shape is `whole`, under its own names."""
    st.dataframe(corner, hide_index=isinstance(corner.index, pd.RangeIndex), alt=alt)
    if corner.shape != whole:
        rows, columns = (
            f"{part:,} of {size:,}" for part, size in zip(corner.shape, whole, strict=True)
        )
        st.caption(f"The first {rows} rows and {columns} columns.")


def preview_data(data: Dataset) -> None:
    """Draw the response, the covariates and the first variables of a data set."""
    rows, columns = slice(_PREVIEW_ROWS), slice(_PREVIEW_VARIABLES)
    names = [data.response, *data.covariates.columns, *data.names[columns]]
    cells = np.column_stack([data.y[rows], data.covariates[rows], data.values[rows, columns]])
    corner = pd.DataFrame(cells, list(data.sample_ids[rows]), names)
    whole = data.n, 1 + data.covariates.shape[1] + data.p
    # Arrow refuses equal names, as when a response called y is simulated on a variable called y.
    preview(corner.loc[:, ~corner.columns.duplicated()], whole, alt="The first rows of the data")
