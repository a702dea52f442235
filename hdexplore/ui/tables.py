"""Tables on the page and as files, under the same headings everywhere."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.column_config import Column, NumberColumn

from hdexplore.charts.tables import flat, headings, to_csv
from hdexplore.data import Dataset
from hdexplore.data.wording import short
from hdexplore.ui import state

_PREVIEW_ROWS, _PREVIEW_VARIABLES = 100, 40
_MOST_NAMES = 200
_WIDEST, _LETTER_PIXELS = 400, 7
_FORMATS = {
    "r_squared": "%.3f",
    **dict.fromkeys(("position", "start", "end"), "localized"),
    **dict.fromkeys(("frequency", "explained", "share"), "%.2f"),
}
_HELP = {
    "ci_low": "The interval's lower end.",
    "ci_high": "The interval's upper end.",
    "p_value": "As if it were the only one tested.",
    "p_adjusted": "Allows for all the tests. Compare this with α.",
    "r_squared": "The share of the response's variation that is lost without the group.",
    "aliased_with": "Others that nearly reproduce this one.",
}


def show(
    table: pd.DataFrame, *, alt: str, file_name: str | None = None, p_values: bool = False
) -> None:
    """Draw a table of results, and offer it as a CSV file if `file_name` is given.

    The index is shown if it has a name. Tuples of names are joined, and blank columns hidden.
    With `p_values`, every column holds them.
    """
    shown, titles = flat(table, _MOST_NAMES), headings(state.data().noun)
    config = {
        key: _column(key, titles.get(key), shown[key], p_values=p_values)
        for key in shown.columns
        if p_values or key in titles
    }
    filled = [column for column in shown.columns if not shown[column].eq("").all()]
    st.dataframe(
        shown, hide_index=True, column_order=filled, column_config=config, placeholder="", alt=alt
    )
    if file_name:
        download("Download CSV", table, file_name)


def _column(key: str, title: str | None, cells: "pd.Series[Any]", *, p_values: bool) -> Any:
    if key in _FORMATS or pd.api.types.is_float_dtype(cells):
        is_p_value = p_values or key.startswith("p_") or key.endswith("p_value")
        form = _FORMATS.get(key, "%.2g" if is_p_value else "%.3g")
        return NumberColumn(title, format=form, help=_HELP.get(key))
    width = None
    if key == "variables" and len(cells):  # Left to itself, a long list pushes the rest away.
        width = min(_WIDEST, 80 + _LETTER_PIXELS * int(cells.str.len().max()))
    return Column(title, width=width, help=_HELP.get(key))


def download(label: str, table: pd.DataFrame, file_name: str) -> None:
    """A button that saves a table as CSV."""
    st.download_button(
        label,
        lambda: to_csv(table),
        file_name,
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )


def preview(corner: pd.DataFrame, whole: tuple[int, int], *, alt: str) -> None:
    """Draw the top left `corner` of a user's table, whose shape is `whole`, under its own names."""
    st.dataframe(corner, hide_index=isinstance(corner.index, pd.RangeIndex), alt=alt)
    if corner.shape != whole:
        rows, columns = (
            f"the first {part:,} of {size:,}" if part < size else f"all {size:,}"
            for part, size in zip(corner.shape, whole, strict=True)
        )
        st.caption(f"This shows {rows} rows and {columns} columns.")


def preview_data(data: Dataset) -> None:
    """Draw the response, the covariates and the first variables of a data set."""
    rows, columns = slice(_PREVIEW_ROWS), slice(_PREVIEW_VARIABLES)
    outcome = {data.response: data.y} | (
        {} if data.status is None else {"Had the event": data.status}
    )
    names = [*outcome, *data.covariates.columns, *data.names[columns]]
    first = [column[rows] for column in outcome.values()]
    cells = np.column_stack([*first, data.covariates[rows], data.values[rows, columns]])
    if data.variants is not None:
        variants = data.variants["counted"].iloc[columns]
        names[-len(variants) :] = [f"{name} ({short(allele)})" for name, allele in variants.items()]
        st.caption("Each variant's column counts the copies of the allele in brackets.")
    corner = pd.DataFrame(cells, list(data.sample_ids[rows]), names)
    whole = data.n, len(outcome) + data.covariates.shape[1] + data.p
    # Arrow refuses equal names, as when a response called y is simulated on a variable called y.
    preview(corner.loc[:, ~corner.columns.duplicated()], whole, alt="The first rows of the data")
