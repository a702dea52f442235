"""Draw a Plotly figure, the same way on every page."""

import re

import plotly.graph_objects as go
import streamlit as st

from hdexplore.ui.components import declare

_CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
    "modeBarButtons": [["zoom2d", "resetScale2d"]],
}

_save = declare("save")


def show(figure: go.Figure, *, alt: str) -> None:
    """`alt` also names the downloaded file, and no two charts of a page may share it."""
    name = "-".join(re.findall("[a-z]+", alt.lower()))
    container = f"figure-{name}"
    with st.container(key=container, gap=None):
        st.plotly_chart(figure, config=_CONFIG, alt=alt)
        _save(key=f"save-{name}", data={"container": container, "filename": name})
