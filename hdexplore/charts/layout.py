"""What every Plotly figure has in common."""

import html

import plotly.graph_objects as go


def label(name: str, longest: int | None = 60) -> str:
    """A user's name as Plotly text, which is otherwise read as HTML or as a %{template}."""
    if longest and len(name) > longest:  # Long names often differ only in their ends.
        name = f"{name[: longest // 2]}…{name[1 - longest // 2 :]}"
    return html.escape(name, quote=False).replace("%", "&#37;").replace("$", "&#36;")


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
