"""Draw a Plotly figure, the same way on every page."""

import plotly.graph_objects as go
import streamlit as st

_CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
    "modeBarButtons": [["toImage", "zoom2d", "resetScale2d"]],
    "toImageButtonOptions": {"format": "svg"},
}


def show(figure: go.Figure, *, alt: str) -> None:
    st.plotly_chart(figure, config=_CONFIG, alt=alt)
