"""The p-value of every value that one coefficient might have."""

import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.layout import blank, effect_axis


def p_value_chart(
    curve: "pd.Series[float]", level: float, truth: float | None, axis_title: str
) -> go.Figure:
    """Draw `Intervals.p_value_function`, shading the values that the interval of `level` holds."""
    figure = blank(300)
    inside = curve[curve > 1 - level]
    figure.add_scatter(
        x=inside.index,
        y=inside,
        name=f"{100 * level:.3g}&#37; interval",
        mode="none",
        fill="tozeroy",
        fillcolor=palette.SHADE,
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=curve.index,
        y=curve,
        name="p-value",
        mode="lines",
        line={"color": palette.SIGNIFICANT, "width": 2.5},
        hovertemplate="Coefficient %{x:.3g}<br>p-value %{y:.2g}<extra></extra>",
    )
    if truth is not None:
        figure.add_scatter(
            x=[truth],
            y=[0],
            name="True effect",
            mode="markers",
            marker={"color": palette.TRUTH, "symbol": "star", "size": 13},
            cliponaxis=False,
            hovertemplate="True effect %{x:.3g}<extra></extra>",
        )
    figure.add_hline(1 - level, line={"color": palette.NOT_SIGNIFICANT, "dash": "dash", "width": 1})
    figure.update_layout(
        xaxis=effect_axis(axis_title),
        yaxis={"title": "p-value", "range": [0, 1.03]},
    )
    return figure
