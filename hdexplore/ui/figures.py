"""Draw a Plotly figure, the same way on every page."""

import json
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import plotly.graph_objects as go
import streamlit as st

from hdexplore.ui.components import declare

_CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
    "modeBarButtons": [["zoom2d", "resetScale2d"]],
}

_save = declare("save")
_drawn: ContextVar[dict[Hashable, go.Figure]] = ContextVar("drawn")


def show(figure: go.Figure, *, alt: str) -> None:
    """`alt` also names the downloaded file, and no two charts of a page may share it."""
    name = "-".join(re.findall("[a-z]+", alt.lower()))
    container = f"figure-{name}"
    first = _drawn.get({}).setdefault((alt, figure.layout.height), figure)
    newer = None if first is figure else json.loads(figure.to_json())
    with st.container(key=container, gap=None):
        st.plotly_chart(first, config=_CONFIG, alt=alt)
        _save(key=f"save-{name}", data={"container": container, "filename": name, "newer": newer})


@contextmanager
def in_place(drawn: dict[Hashable, go.Figure]) -> Iterator[None]:
    """Let the figures shown here update the charts of earlier calls with the same `drawn`.

    Streamlit takes a chart down and builds a new one whenever its figure changes, which blinks.
    """
    token = _drawn.set(drawn)
    try:
        yield
    finally:
        _drawn.reset(token)
