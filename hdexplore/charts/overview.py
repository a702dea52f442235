"""First pictures of a data set: its correlations and its response."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.charts import palette
from hdexplore.charts.layout import blank, label
from hdexplore.data import Dataset
from hdexplore.data.wording import listing
from hdexplore.methods.correlation import CorrelationOverview
from hdexplore.methods.survival import Cox

_MOST_NAMES = 20


def describe_map(data: Dataset, shown: pd.Index) -> str:
    """Which variables the heat map has."""
    if data.variants is not None:
        chromosomes = listing(data.variants["chromosome"].loc[shown].unique(), 3)
        return f"{len(shown)} neighbouring variants in order, on chromosome {chromosomes}."
    which = "The" if len(shown) == data.p else f"{len(shown)} of the {data.p:,}"
    return f"{which} variables, with similar ones side by side."


def correlation_map(matrix: pd.DataFrame, active: Collection[str] = ()) -> go.Figure:
    """A heat map of correlations, with a star on the diagonal for each `active` variable."""
    names = [label(name, None) for name in matrix.index]
    figure = blank(370)
    figure.add_heatmap(
        z=matrix.to_numpy(np.float32),
        x=names,
        y=names,
        zmin=-1,
        zmax=1,
        colorscale=palette.CORRELATION,
        colorbar={
            "title": "r",
            "thickness": 10,
            "len": 0.5,
            "y": 1,
            "yanchor": "top",
            "outlinewidth": 0,
            "dtick": 1,
        },
        hovertemplate="%{y}<br>%{x}<br>r = %{z:.2f}<extra></extra>",
    )
    if starred := [label(name, None) for name in matrix.index if name in active]:
        figure.add_scatter(
            x=starred,
            y=starred,
            name="True effect",
            showlegend=True,
            mode="markers",
            marker={
                "color": palette.TRUTH,
                "symbol": "star",
                "size": 14,
                "line": {"color": "white", "width": 1},
            },
            hovertemplate="%{x} has a true effect<extra></extra>",
        )
    axis = {"type": "category", "showgrid": False, "ticks": "", "constrain": "domain"}
    ends = [-0.5, len(names) - 0.5]
    figure.update_layout(
        xaxis=axis | {"range": ends, "showticklabels": False, "constraintoward": "left"},
        yaxis=axis
        | {
            "range": ends[::-1],
            "showticklabels": len(names) <= _MOST_NAMES,
            "scaleanchor": "x",
            "constraintoward": "top",
        },
    )
    return figure


def nearest_histogram(overview: CorrelationOverview, noun: str = "variable") -> go.Figure:
    """How close each variable's closest partner is, beside what chance alone would give."""
    figure = blank(210)
    common = {"xbins": {"start": 0, "end": 1.0001, "size": 0.025001}, "histnorm": "percent"}
    figure.add_histogram(
        x=overview.nearest, name="These data", marker_color=palette.SIGNIFICANT, **common
    )
    hatch = {"shape": "/", "size": 5, "solidity": 0.4}
    marker = {"color": palette.NOT_SIGNIFICANT, "pattern": hatch}
    figure.add_histogram(x=overview.chance, name="By chance", marker=marker, **common)
    figure.update_traces(hovertemplate=f"%{{y:.0f}}% of {noun}s")
    figure.update_layout(
        barmode="overlay",
        bargap=0.08,
        xaxis={"title": f"|r| with the closest other {noun}", "range": [0, 1]},
        yaxis={"title": f"{noun.title()}s", "ticksuffix": "%"},
    )
    return figure


def response_chart(data: Dataset) -> go.Figure:
    """A histogram. That would mislead for censored times, which get their survival curve."""
    if data.status is None:
        return _histogram(data)
    times, shares = Cox(data.y, data.status).curve()
    censored = np.isin(times, data.y[data.status == 0])
    figure, colour = blank(170), palette.NOT_SIGNIFICANT
    figure.add_scatter(
        x=np.append(0, times),
        y=np.append(1, shares),
        mode="lines",
        line={"shape": "hv", "color": colour},
        hovertemplate="%{y:.0%} at %{x:.3g}<extra></extra>",
    )
    figure.add_scatter(
        x=times[censored],
        y=shares[censored],
        mode="markers",
        marker={"symbol": "line-ns-open", "size": 6, "color": colour},
        hovertemplate="Censored at %{x:.3g}<extra></extra>",
    )
    figure.update_layout(
        showlegend=False,
        xaxis={"title": label(data.response) + " (ticks are censored)" * bool(censored.any())},
        yaxis={"title": "No event yet", "tickformat": ".0%", "range": [0, 1.05]},
    )
    return figure


def _histogram(data: Dataset) -> go.Figure:
    figure = blank(170)
    binary = data.family == "binomial"
    figure.add_histogram(
        x=np.where(data.y, f"Event ({label(data.event or '')})", "Others") if binary else data.y,
        marker_color=palette.NOT_SIGNIFICANT,
        hovertemplate="%{x}: %{y} samples<extra></extra>",
    )
    figure.update_layout(
        bargap=0.5 if binary else 0.08, xaxis_title=label(data.response), yaxis_title="Samples"
    )
    return figure
