"""Selection: the variables picked again and again, their effects, and other models that fit."""

import streamlit as st

from hdexplore.ui import censoring, controls, selection

VIEWS = {
    "Stability": selection.stable_variables,
    "After selection": selection.after_selection,
    "Models that fit": selection.models,
}
SETTING = dict(zip(VIEWS, ("stability", "post_selection", "model_set"), strict=True))

with st.container(horizontal=True, vertical_alignment="center"):
    view = st.segmented_control(
        "Question",
        list(VIEWS),
        required=True,
        label_visibility="collapsed",
        **controls.bound("view", "selection", SETTING),
    )
    settings = st.popover("Settings", icon=":material/tune:").container(width=controls.WIDTH)

if view != "Stability":
    censoring.stop_if_survival("Choose Stability, or see the Intervals and Hierarchy pages.")
VIEWS[view](settings)
