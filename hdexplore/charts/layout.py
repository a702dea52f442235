"""What every Plotly figure has in common."""

import html
import textwrap
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from hdexplore.charts import palette

ZERO_LINE = {"zeroline": True, "zerolinecolor": palette.NOT_SIGNIFICANT}


def label(name: str, longest: int | None = 60) -> str:
    """A user's name as Plotly text, which is otherwise read as HTML or as a %{template}."""
    if longest and len(name) > longest:  # Long names often differ only in their ends.
        name = f"{name[: longest // 2]}…{name[1 - longest // 2 :]}"
    return html.escape(name, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def wrapped(title: str) -> str:
    """An axis title that holds a user's names, in lines short enough for a phone."""
    return "<br>".join(label(line, None) for line in textwrap.wrap(title, 48))


def marked_name(name: str, verdict: str, *, active: bool) -> str:
    """A variable as the label of a row: bold if it is found, and marked if the truth is known."""
    name = label(name, 22)
    if verdict != "not significant":
        name = f"<b>{name}</b>"
    if verdict == "false finding":
        return f"{name} {_mark(palette.FALSE_MARK, palette.FALSE_FINDING)}"
    return f"{name} {_mark(palette.TRUTH_MARK, palette.TRUTH)}" if active else name


def _mark(sign: str, colour: str) -> str:
    """In full colour, although Streamlit fades a chart's labels."""
    return f'<span style="color:{colour};fill-opacity:1">{sign}</span>'


def row_axis(names: Sequence[str]) -> dict[str, Any]:
    """An axis with a row for each label, from the top down at 0, 1, 2 and so on."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": list(names),
        "range": [len(names) - 0.4, -0.7],
        "showgrid": False,
        "zeroline": False,
    }


def effect_axis(title: str, ends: Sequence[float] | None = None) -> dict[str, Any]:
    """The axis along which intervals lie. `title` may hold a user's names."""
    return {"title": wrapped(title), "range": ends, "showgrid": True, **ZERO_LINE}


def blank(height: int) -> go.Figure:
    """An empty figure in the page's fonts and colours, over which a swipe scrolls the page."""
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    return go.Figure(
        layout={
            "height": height,
            "margin": {"l": 0, "r": 8, "t": 28, "b": 0},
            "legend": legend,
            "dragmode": False,
            "xaxis": {"automargin": True},
            "yaxis": {"automargin": True},
        }
    )
