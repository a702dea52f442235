"""Which method finds which variable, as a grid of marks."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.layout import blank, label, marked_name, row_axis

_ROW_PIXELS = 26


def agreement_grid(
    p_adjusted: pd.DataFrame, verdicts: pd.DataFrame, active: Collection[str] = ()
) -> go.Figure:
    """Both tables have a row per variable and a column per method. `active` have a true effect."""
    figure = blank(170 + _ROW_PIXELS * len(verdicts))
    names = np.array([label(name) for name in verdicts.index])
    methods = np.array(verdicts.columns)
    for verdict, (colour, symbol) in palette.VERDICTS.items():
        rows, columns = np.nonzero(verdicts.to_numpy() == verdict)
        p_values = p_adjusted.to_numpy()[rows, columns]
        figure.add_scatter(
            x=columns,
            y=rows,
            name=verdict.capitalize(),
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 7 if "not" in verdict else 13},
            customdata=list(zip(names[rows], methods[columns], p_values, strict=True)),
            hovertemplate="<b>%{customdata[0]}</b><br>%{customdata[1]}<br>"
            "Adjusted p-value %{customdata[2]:.2g}<extra></extra>",
        )
    strongest = [
        next(verdict for verdict in palette.VERDICTS if verdict in row)
        for row in verdicts.to_numpy()
    ]
    labels = [
        marked_name(name, verdict, active=name in active)
        for name, verdict in zip(verdicts.index, strongest, strict=True)
    ]
    figure.update_layout(
        legend={"y": 0, "yanchor": "top"},
        xaxis={
            "side": "top",
            "tickvals": np.arange(len(methods)),
            "ticktext": ["<br>".join(title.rsplit(" ", 1)) for title in methods],
            "range": [-0.5, len(methods) - 0.5],
            "autotickangles": [0, -90],
            "zeroline": False,
        },
        yaxis=row_axis(labels) | {"showgrid": True},
    )
    return figure
