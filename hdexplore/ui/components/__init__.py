"""The browser components. Their JavaScript, markup and styles are in `charts/web/`."""

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from hdexplore.charts.bundle import sources


def declare(name: str) -> ComponentRenderer:
    html, css, js = sources(name)
    return st.components.v2.component(f"hdexplore_{name}", html=html, css=css, js=js)
