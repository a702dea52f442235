"""The forest plot: a row for each variable, with its interval beside its Lasso estimate."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.arrays import Floats
from hdexplore.charts import palette
from hdexplore.charts.layout import blank, effect_axis, label, marked_name, row_axis

_ROW_PIXELS = 26
_OFFSET = 0.27


def rows_to_draw(table: pd.DataFrame, count: int, sought: Sequence[str] = ()) -> pd.DataFrame:
    """The rows `sought`, the first `count`, and up to as many more that the truth singles out."""
    rest = table.iloc[count:]
    telling = rest[(rest["verdict"] == "false finding") | (rest.get("truth", 0) != 0)]
    names = [name for name in sought if name in table.index]
    return table.loc[list(dict.fromkeys([*names, *table.index[:count], *telling.index[:count]]))]


def forest_plot(table: pd.DataFrame, scale: pd.Series | None, axis_title: str) -> go.Figure:
    """Draw the rows of a table of intervals from the top down, each multiplied by its `scale`.

    The table also needs a `verdict` column, and has a `truth` column if the truth is known.
    """
    effects = table.filter(["estimate", "ci_low", "ci_high", "lasso", "truth"])
    if scale is not None:
        effects = effects.mul(scale.loc[table.index], axis=0)
    rows = table.assign(**effects, row=np.arange(len(table)))
    if "counted" in rows:  # The sign of a SNP's effect means nothing without its allele.
        rows.index = pd.Index([f"{name} ({allele})" for name, allele in rows["counted"].items()])
    rows["name"] = [label(name) for name in rows.index]
    # An interval without end runs off the axis, and a row without an estimate has only that line.
    low, high = axis_ends(finite_with_zero(effects))
    rows["x"] = rows["estimate"].fillna(2 * low - high)
    figure = blank(120 + _ROW_PIXELS * len(rows))
    for verdict, (colour, symbol) in palette.VERDICTS.items():
        if len(part := rows[rows["verdict"] == verdict]):
            figure.add_scatter(
                x=part["x"],
                y=part["row"],
                name=verdict.capitalize(),
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 9},
                error_x={
                    "array": part["ci_high"].clip(upper=high) - part["x"],
                    "arrayminus": (part["x"] - part["ci_low"].clip(lower=low)).clip(lower=0),
                    "color": colour,
                    "thickness": 1.5 if verdict == "not significant" else 3,
                    "width": 0,
                },
                customdata=part[["name", "ci_low", "ci_high", "p_adjusted"]],
                hovertemplate="<b>%{customdata[0]}</b><br>"
                "%{x:.3g} (%{customdata[1]:.3g} to %{customdata[2]:.3g})<br>"
                "Adjusted p-value %{customdata[3]:.2g}<extra></extra>",
            )
    _add_marks(figure, rows, "lasso", "Lasso estimate", palette.LASSO, "diamond", 7, _OFFSET)
    if "truth" in rows:
        active = rows[rows["truth"] != 0]
        _add_marks(figure, active, "truth", "True effect", palette.TRUTH, "star", 11, -_OFFSET)
    names = [
        marked_name(str(name), row["verdict"], active=bool(row.get("truth", 0)))
        for name, row in rows.iterrows()
    ]
    return figure.update_layout(xaxis=effect_axis(axis_title, (low, high)), yaxis=row_axis(names))


def _add_marks(
    figure: go.Figure,
    rows: pd.DataFrame,
    column: str,
    name: str,
    colour: str,
    symbol: str,
    size: int,
    offset: float,
) -> None:
    figure.add_scatter(
        x=rows[column],
        y=rows["row"] + offset,
        name=name,
        mode="markers",
        marker={"color": colour, "symbol": symbol, "size": size},
        customdata=rows["name"],
        hovertemplate=f"<b>%{{customdata}}</b><br>{name} %{{x:.3g}}<extra></extra>",
    )


def finite_with_zero(effects: pd.DataFrame) -> Floats:
    """The values that an axis of these effects has to hold."""
    values = effects.to_numpy(np.float64)
    return np.append(values[np.isfinite(values)], 0)


def axis_ends(values: Floats) -> tuple[float, float]:
    margin = 0.05 * np.ptp(values) or 1.0
    return values.min() - margin, values.max() + margin
