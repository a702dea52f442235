"""Selection: the variables picked again and again, their effects, and other models that fit."""

import streamlit as st

from hdexplore.ui import censoring, controls, selection

VIEWS = {
    "Stability": selection.stable_variables,
    "After selection": selection.after_selection,
    "Models that fit": selection.models,
}

with st.container(horizontal=True, vertical_alignment="center"):
    view = st.segmented_control(
        "Question",
        list(VIEWS),
        default="Stability",
        required=True,
        label_visibility="collapsed",
        key="selection-view",
        persist_state="session",
    )
    settings = st.popover("Settings", icon=":material/tune:").container(width=controls.WIDTH)

if view != "Stability":
    censoring.stop_if_survival("Choose Stability, or see the Intervals and Hierarchy pages.")
VIEWS[view](settings)
