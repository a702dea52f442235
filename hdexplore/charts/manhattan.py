"""The Manhattan plot of a scan with the joint findings over it, and the zoom on a locus."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hdexplore.arrays import Floats, Ints
from hdexplore.charts import palette
from hdexplore.charts.layout import blank, label
from hdexplore.methods.genome.contrast import MARGINAL_ONLY, NOT_LOCATED
from hdexplore.methods.genome.marginal import MarginalScan
from hdexplore.methods.genome.regions import placed

_ACROSS, _UP = 360, 60
"""The cells of the grid, each about as large as a marker, that hold one point each."""
_CROWDED, _ABOVE_FLOOR, _HIGHEST_FLOOR = 100, 3, 3.0
_TICK_ROOM = 0.026  # of the axis, for each letter
_MOST_NAMED, _MOST_TRUE = 6, 200
_LINKAGE = ("r² < 0.2", "0.2–0.4", "0.4–0.6", "0.6–0.8", "0.8–1")
_HOVER = "<b>%{customdata[0]}</b><br>%{customdata[1]}<extra></extra>"
_HEIGHT_TITLE = "−log₁₀ p, each on its own"
# Plotly draws every point twice if it has to widen a margin itself.
_MARGIN = {"l": 64, "b": 64, "t": 38}


@dataclass(frozen=True)
class _Axis:
    """The chromosomes end to end. `origin` is where position 0 of each would lie."""

    origin: "pd.Series[float]"
    middle: "pd.Series[float]"
    length: float

    @classmethod
    def of(cls, table: pd.DataFrame) -> "_Axis":
        ends = table.groupby("chromosome", observed=True, sort=False)["position"].agg(
            ["min", "max"]
        )
        ends.index = ends.index.astype(str)
        spans = (ends["max"] - ends["min"]).clip(lower=1).astype(float)
        gap = 0.1 * spans.sum() / max(len(spans), 20)
        left = (spans + gap).cumsum() - spans
        return cls(left - ends["min"], left + spans / 2, float((spans + gap).sum() + gap))

    def ticks(self) -> "pd.Series[float]":
        """The middles of as many chromosomes as can be named side by side on a phone."""
        kept, last = [], -np.inf
        for name, middle in self.middle.items():
            if middle - last > _TICK_ROOM * len(str(name).removeprefix("chr")) * self.length:
                kept.append(str(name))
                last = middle
        return self.middle[kept]

    def at(self, rows: pd.DataFrame, column: str = "position") -> Floats:
        origins = rows["chromosome"].map(self.origin).to_numpy(float)
        return np.asarray(origins + rows[column].to_numpy(float))


def thinned(x: Floats, y: Floats, top: float) -> tuple[Ints, Floats]:
    """The points worth drawing, for `x` in [0, 1), and the floor that stands for the others.

    Each cell of a grid keeps its highest point. Where a column of it is crowded, the markers would
    merge near the bottom, so that part is left to a solid floor, whose height is given per column.
    """
    column = (x * _ACROSS).astype(np.int64)
    order = np.lexsort((-y, column))
    starts = np.searchsorted(column[order], np.arange(_ACROSS + 1))
    crowded, floor = np.diff(starts) >= _CROWDED, np.zeros(_ACROSS)
    floor[crowded] = y[order[starts[:-1][crowded] + _ABOVE_FLOOR]].clip(max=_HIGHEST_FLOOR)
    order = order[y[order] >= floor[column[order]]]
    cell = column[order] * (_UP + 1) + (y[order] / top * _UP).astype(np.int64)
    return order[np.unique(cell, return_index=True)[1]], floor


def manhattan(
    scan: MarginalScan, alpha: float = 0.05, loci: pd.DataFrame | None = None
) -> go.Figure:
    """`loci` is the table that contrasts the scan with a joint test, if there is one to draw."""
    table = scan.table
    if "chromosome" not in table:
        table = table.assign(chromosome="", position=np.arange(len(table)))
    axis, bound = _Axis.of(table), -np.log10(scan.threshold(alpha))
    x, y = axis.at(table), table["neg_log10_p"].fillna(0).to_numpy()
    top = max(y.max(), bound)
    kept, floor = thinned(x / axis.length, y, top)
    points = table.iloc[kept]
    shade = axis.origin.index.get_indexer(pd.Index(points["chromosome"].astype(str))) % 2
    column = (x[kept] / axis.length * _ACROSS).astype(np.int64)
    figure = blank(400)
    for turn, colour in enumerate(palette.CHROMOSOMES):
        own = np.isin(np.arange(_ACROSS), column[shade == turn]) & (floor > 0)
        if own.any():
            figure.add_scatter(
                x=np.arange(_ACROSS + 1) * axis.length / _ACROSS,
                y=np.append(floor * own, 0).round(2),
                fill="tozeroy",
                fillcolor=colour,
                mode="lines",
                line={"width": 0, "shape": "hv"},
                hoverinfo="skip",
                showlegend=False,
            )
        rows = points[shade == turn]
        _add_points(figure, axis.at(rows), rows, "Marginal test", colour, 5, showlegend=turn == 0)
    _add_bound(figure, bound, 0, axis.length)
    if loci is not None:
        _add_findings(figure, axis, table, placed(loci[loci["verdict"] != MARGINAL_ONLY]), top)
    if (truth := scan.data.truth) is not None:
        rows = table[truth.to_numpy() != 0].head(_MOST_TRUE)
        _add_points(figure, axis.at(rows), rows, "True effect", palette.TRUTH, 9, "star")
    named = axis.ticks()
    return figure.update_layout(
        margin=_MARGIN,
        xaxis={
            "title": "Chromosome" if "chromosome" in scan.table else "Variables, in their order",
            "tickvals": named.to_numpy(),
            "ticktext": [label(str(name).removeprefix("chr"), 8) for name in named.index],
            "tickangle": 0,
            "tickfont": {"size": 10},
            "range": [0, axis.length],
            "showgrid": False,
            "zeroline": False,
        },
        yaxis={"title": _HEIGHT_TITLE, "range": [0, 1.17 * top]},
    )


def _add_findings(
    figure: go.Figure, axis: _Axis, table: pd.DataFrame, findings: pd.DataFrame, top: float
) -> None:
    vague = findings[findings["size"].notna() & findings["verdict"].eq(NOT_LOCATED)]
    if len(vague):
        ends = [axis.at(vague, "start"), axis.at(vague, "end"), np.full(len(vague), np.nan)]
        figure.add_scatter(
            x=np.column_stack(ends).ravel(),
            y=np.full(3 * len(vague), 1.15 * top),
            name="Signal present, not located",
            mode="lines",
            line={"color": palette.SIGNIFICANT, "width": 5},
            hoverinfo="skip",
        )
    located = findings.drop(index=vague.index)
    false = located["verdict"] == "false finding"
    for name, rows, colour, symbol in (
        ("Joint finding", located[~false], palette.SIGNIFICANT, "diamond-open-dot"),
        ("False finding", located[false], palette.FALSE_FINDING, "x-open"),
    ):
        leads = table.loc[rows["lead"]]
        about = [
            f"<br>{name}, size {size:,}, adjusted p-value {p_value:.2g}"
            for size, p_value in zip(rows["size"], rows["p_adjusted"], strict=True)
        ]
        _add_points(figure, axis.at(leads), leads, name, colour, 17, symbol, more=about)
    leads = table.loc[located["lead"]]
    named: list[tuple[float, float]] = []
    for name, x, y in zip(leads.index, axis.at(leads), leads["neg_log10_p"].fillna(0), strict=True):
        share = x / axis.length
        clear = all(abs(share - u) > 0.2 or abs(y - v) > 0.04 * top for u, v in named)
        if clear and len(named) < _MOST_NAMED:
            named.append((share, y))
            side = "left" if share < 0.1 else "right" if share > 0.9 else "center"
            figure.add_annotation(
                x=x, y=y, text=label(name, 22), showarrow=False, yshift=20, xanchor=side
            )


def locus_plot(
    rows: pd.DataFrame, lead: str, threshold: float, loci: pd.DataFrame, true: list[str]
) -> go.Figure:
    """The `rows` of a locus by their linkage with `lead`, over the joint findings among `loci`."""
    figure, chromosome = blank(360), str(rows["chromosome"].iloc[0])
    at, bound = rows["position"] / 1e6, -np.log10(threshold)
    margin = 0.03 * (at.max() - at.min()) or 0.01
    low, high, top = at.min() - margin, at.max() + margin, max(bound, rows["neg_log10_p"].max())
    spans = placed(loci[~loci["verdict"].isin([MARGINAL_ONLY, NOT_LOCATED])])
    spans = spans[spans["chromosome"] == chromosome]
    outline = [
        corner
        for start, end in zip(spans["start"] / 1e6, spans["end"] / 1e6, strict=True)
        if start <= high and end >= low
        for corner in _box(start - margin / 5, end + margin / 5, 1.15 * top)
    ]
    if outline:
        x, y = np.transpose(outline)
        figure.add_scatter(
            x=x, y=y, name="Joint finding", mode="none", fill="toself", fillcolor=palette.SHADE
        )
        figure.update_traces(hoverinfo="skip", legendrank=2000)
    _add_bound(figure, bound, low, high, showlegend=False)
    others = rows.drop(index=lead)
    band = (others["linkage"] * len(_LINKAGE)).astype(int).clip(upper=len(_LINKAGE) - 1)
    for k, name in enumerate(_LINKAGE):
        colour = palette.tint(palette.SIGNIFICANT, k / 4) if k else palette.NOT_SIGNIFICANT
        part = others[band == k]
        about = [f"<br>r² {linkage:.2f}" for linkage in part["linkage"]]
        _add_points(figure, at[part.index].to_numpy(), part, name, colour, 5 + 1.5 * k, more=about)
    outlined = {"color": palette.SIGNIFICANT, "width": 1}
    figure.update_traces(marker_line=outlined, selector=lambda trace: trace.name in _LINKAGE[1:])
    for names, title, colour, size, symbol in (
        ([lead], label(lead, 22), palette.SIGNIFICANT, 17, "diamond-open-dot"),
        (rows.index.intersection(true), "True effect", palette.TRUTH, 10, "star"),
    ):
        _add_points(figure, at[names].to_numpy(), rows.loc[names], title, colour, size, symbol)
    return figure.update_layout(
        margin=_MARGIN,
        xaxis={"title": f"Chromosome {label(chromosome, 22)}, Mb", "range": [low, high]},
        yaxis={"title": _HEIGHT_TITLE, "range": [-0.03 * top, 1.1 * top], "zeroline": False},
    )


def _box(left: float, right: float, height: float) -> list[tuple[float, float]]:
    return [(left, 0), (left, height), (right, height), (right, 0), (np.nan, np.nan)]


def _add_bound(
    figure: go.Figure, height: float, left: float, right: float, *, showlegend: bool = True
) -> None:
    figure.add_scatter(
        x=[left, right],
        y=[height, height],
        name="Marginal threshold",
        mode="lines",
        line={"color": palette.NOT_SIGNIFICANT, "width": 1, "dash": "dash"},
        hoverinfo="skip",
        showlegend=showlegend,
    )


def _add_points(
    figure: go.Figure,
    x: Floats,
    rows: pd.DataFrame,
    name: str,
    colour: str,
    size: float,
    symbol: str = "circle",
    *,
    more: list[str] | None = None,
    showlegend: bool = True,
) -> None:
    if rows.empty:
        return
    places = [
        f"{label(str(chromosome), 22)}:{position:,}, " if chromosome else ""
        for chromosome, position in zip(rows["chromosome"], rows["position"], strict=True)
    ]
    facts = zip(rows.index, places, rows["p_value"], more or [""] * len(rows), strict=True)
    figure.add_scatter(
        x=x.astype(np.float32),
        y=rows["neg_log10_p"].fillna(0).to_numpy(np.float32),
        name=name,
        mode="markers",
        marker={
            "color": colour,
            "size": size,
            "symbol": symbol,
            "line": {"width": 2.5 * ("open" in symbol)},
        },
        customdata=np.array(
            [(label(snp), f"{place}p {_p_text(p)}{extra}") for snp, place, p, extra in facts]
        ),
        hovertemplate=_HOVER,
        showlegend=showlegend,
    )


def _p_text(p_value: float) -> str:
    return "below 1e-300" if p_value < 1e-300 else f"{p_value:.2g}"
