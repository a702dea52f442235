"""Tables on the page and as files, under the same headings everywhere."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.column_config import NumberColumn, TextColumn

from hdexplore.charts.tables import HEADINGS, flat, to_csv
from hdexplore.data import Dataset
from hdexplore.data.wording import short

_PREVIEW_ROWS, _PREVIEW_VARIABLES = 100, 40
_MOST_NAMES = 200
_NUMBER = "%.3g"
_STYLES = {
    "variables": TextColumn(width=260),
    "estimate": NumberColumn(format=_NUMBER),
    "std_error": NumberColumn(format=_NUMBER),
    "ci_low": NumberColumn(format=_NUMBER, help="The interval's lower end."),
    "ci_high": NumberColumn(format=_NUMBER, help="The interval's upper end."),
    "p_value": NumberColumn(format="%.2g", help="As if it were the only one tested."),
    "p_adjusted": NumberColumn(
        format="%.2g", help="Allows for all the tests. Compare this with α."
    ),
    "r_squared": NumberColumn(
        format="%.3f", help="The share of the response's variation that is lost without the group."
    ),
    **{key: NumberColumn(format="localized") for key in ("position", "start", "end")},
    **{key: NumberColumn(format="%.2g") for key in ("p_marginal", "p_overall")},
    **{key: NumberColumn(format="%.2g") for key in ("p_rival", "naive_p_value")},
    **{key: NumberColumn(format="%.2f") for key in ("frequency", "explained", "share")},
    **{key: NumberColumn(format=_NUMBER) for key in ("naive_low", "naive_high", "target")},
    **{key: NumberColumn(format=_NUMBER) for key in ("lowest", "highest", "irrepresentable")},
    **{
        key: NumberColumn(format=_NUMBER) for key in ("any_sign", "partial_correlation", "coupling")
    },
    "lasso": NumberColumn(format=_NUMBER),
    "relaxed": NumberColumn(format=_NUMBER),
    "ridge": NumberColumn(format=_NUMBER),
    "standardised": NumberColumn(format=_NUMBER),
    "truth": NumberColumn(format=_NUMBER),
    "aliased_with": TextColumn(help="Variables that nearly reproduce this one."),
}
_COLUMNS = {key: {**_STYLES.get(key, {}), "label": label} for key, label in HEADINGS.items()}


def show(
    table: pd.DataFrame, *, alt: str, file_name: str | None = None, p_values: bool = False
) -> None:
    """Draw a table of results, and offer it as a CSV file if `file_name` is given.

    The index is shown if it has a name. Tuples of names are joined, and blank columns hidden.
    With `p_values`, every column holds them.
    """
    config: dict[str, Any] = {
        str(name): NumberColumn(format="%.2g") for name in table if p_values
    } | _COLUMNS
    shown = flat(table, _MOST_NAMES)
    filled = [column for column in shown.columns if not shown[column].eq("").all()]
    st.dataframe(
        shown, hide_index=True, column_order=filled, column_config=config, placeholder="", alt=alt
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
