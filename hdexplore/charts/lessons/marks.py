"""What the lessons' pictures are made of."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from hdexplore.arrays import Floats
from hdexplore.charts import palette
from hdexplore.experiments.classroom.outcome import Ranges, Spread, Sweep

SOUND, FLAWED, PLAIN = palette.SIGNIFICANT, palette.LASSO, palette.NOT_SIGNIFICANT
TRUTH, WRONG = palette.TRUTH, palette.FALSE_FINDING

Traces = list[dict[str, Any]]
Pictures = tuple[go.Figure, go.Figure]
Settings = Mapping[str, Any]

_HEIGHT = 292
_INTERVALS = 40


def panel(
    title: str, *marks: Traces, x: dict[str, Any], y: dict[str, Any], **layout: Any
) -> go.Figure:
    """A figure of `marks`, back to front."""
    heading = {"text": title, "x": 0, "y": 1, "yanchor": "top", "pad": {"t": 6}}
    return go.Figure(
        {
            "data": list(chain(*marks)),
            "layout": {
                "title": heading | {"font": {"size": 15}},
                "height": _HEIGHT,
                "margin": {"l": 64, "r": 8, "t": 52, "b": 52},
                "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
                "showlegend": True,
                "dragmode": False,
                "barmode": "overlay",
                "bargap": 0.08,
                "xaxis": {"showgrid": False} | x,
                "yaxis": y,
                **layout,
            },
        },
        _validate=False,  # Checking takes longer than the experiment, so the tests do it.
    )


def axis(
    title: str, low: float | None = None, high: float | None = None, **more: Any
) -> dict[str, Any]:
    limits = {} if low is None else {"range": [low, high]}
    look = {"automargin": True, "zeroline": False, "hoverformat": ".3~g"}
    return {"title": {"text": title, "standoff": 12}} | look | limits | more


def share_axis(title: str, low: float = 0.0) -> dict[str, Any]:
    return axis(title, low - 0.03, 1.04, tickformat=".0%", hoverformat=".1%")


def height_axis(title: str = "Share of studies") -> dict[str, Any]:
    return axis(title, tickformat="~%", hoverformat=".1%", rangemode="tozero")


def log_axis(title: str, ticks: Sequence[float], **more: Any) -> dict[str, Any]:
    labels = [f"{tick:,}" for tick in ticks]
    return axis(title, type="log", tickvals=list(ticks), ticktext=labels, **more)


def _trace(x: ArrayLike, y: ArrayLike, name: str, **look: Any) -> Traces:
    return [{"type": "scatter", "x": x, "y": y, "name": name, "showlegend": bool(name), **look}]


def line(x: ArrayLike, y: ArrayLike, colour: str, name: str = "", **look: Any) -> Traces:
    style = {"color": colour, "width": 2.5} | look
    return _trace(x, y, name, mode="lines", line=style, hoverinfo="x+y")


def guide(x: ArrayLike, y: ArrayLike, name: str = "", colour: str = PLAIN) -> Traces:
    return line(x, y, colour, name, width=1.5, dash="dash")


def dots(x: ArrayLike, y: ArrayLike, colour: str, name: str = "", **look: Any) -> Traces:
    style = {"color": colour, "size": 8} | look
    return _trace(x, y, name, mode="markers", marker=style, hoverinfo="x+y")


def cloud(x: ArrayLike, y: ArrayLike, colour: str, name: str = "") -> Traces:
    return dots(x, y, colour, name, size=5, opacity=0.45)


def estimates(pairs: Floats, outline: Floats, colour: str) -> Traces:
    """Two estimates from each study, and the ellipse that should hold 95% of them."""
    studies = cloud(pairs[0], pairs[1], colour)
    return studies + line(outline[0], outline[1], colour, "95% of studies")


def stars(x: ArrayLike, y: ArrayLike, name: str = "Truth") -> Traces:
    return dots(x, y, TRUTH, name, symbol="star", size=14)


def dashes(x: ArrayLike, y: ArrayLike, colour: str, name: str = "Exact", size: int = 22) -> Traces:
    """Exact values at separate places."""
    return dots(x, y, colour, name, symbol="line-ew", size=size, line={"color": colour, "width": 3})


def bars(x: ArrayLike, y: ArrayLike, colour: Any, name: str = "") -> Traces:
    return _trace(x, y, name, type="bar", marker={"color": colour}, opacity=0.5, hoverinfo="x+y")


def words(x: ArrayLike, y: ArrayLike, text: Sequence[str], place: str, size: int = 12) -> Traces:
    look = {"textposition": place, "textfont": {"size": size}, "hoverinfo": "skip"}
    return _trace(x, y, "", mode="text", text=list(text), **look)


def segments(starts: ArrayLike, ends: ArrayLike) -> Any:
    """One coordinate of many separate strokes, for a single trace."""
    return np.column_stack([starts, ends, np.full(np.shape(starts), np.nan)]).ravel()


def sweep(values: Sweep, colour: str, name: str = "") -> Traces:
    """The formula and its simulation. A flawed method's are dashed and square."""
    dash, symbol = ("dot", "square") if colour == FLAWED else ("solid", "circle")
    exact = np.where(np.isfinite(values.exact), values.exact, np.nan)
    return line(values.x, exact, colour, name, dash=dash) + dots(
        values.at, values.simulated, colour, symbol=symbol
    )


def histogram(values: Spread, colour: str, name: str = "") -> Traces:
    middles = (values.edges[1:] + values.edges[:-1]) / 2
    curve = [] if values.exact is None else line(middles, values.exact, colour)
    return bars(middles, values.simulated, colour, name) + curve


def intervals(ranges: Ranges, start: int = 1, count: int = _INTERVALS) -> Traces:
    """The first studies' intervals, side by side from the place `start`, with misses crossed."""
    places, covers = start + np.arange(count), ranges.covers[:count]
    low, high, named = ranges.low[:count], ranges.high[:count], start == 1
    traces = []
    for chosen, colour, name in ((covers, SOUND, "Covers"), (~covers, WRONG, "")):
        across, along = (
            segments(places[chosen], places[chosen]),
            segments(low[chosen], high[chosen]),
        )
        traces += line(across, along, colour, name * named, width=3)
    middles = (low + high)[~covers] / 2
    traces += dots(places[~covers], middles, WRONG, "Misses" * named, symbol="x")
    ends = [start - 1, start + count]
    return traces + guide(ends, [ranges.truth] * 2, "Truth" * named, TRUTH)


def upright(place: float, colour: str = PLAIN) -> dict[str, Any]:
    """A shape that marks a place on the x axis, such as the present setting."""
    ends = {"x0": place, "x1": place, "y0": 0, "y1": 1, "yref": "paper"}
    look = {"color": colour, "width": 1.5, "dash": "dash"}
    return {"type": "line", "layer": "below", "line": look} | ends


def chosen(place: float) -> dict[str, Any]:
    """A shape that marks where the control stands."""
    return upright(place) | {"line": {"color": palette.SHADE, "width": 12}}


def band(low: float, high: float, across: str = "y") -> dict[str, Any]:
    """A shape that shades a stretch of one axis."""
    other = "x" if across == "y" else "y"
    ends = {f"{across}0": low, f"{across}1": high, f"{other}0": 0, f"{other}1": 1}
    look = {"fillcolor": palette.SHADE, "line": {"width": 0}, "layer": "below"}
    return {"type": "rect", f"{other}ref": "paper"} | ends | look
