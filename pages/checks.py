"""Checks: whether the model fits, and whether gaps or correlations could mislead."""

import streamlit as st

from hdexplore.ui import censoring, checks, controls

CHECKS = {
    "Model fit": checks.residuals,
    "Missing values": checks.missing_values,
    "Design": checks.design,
}
SETTING = dict(zip(CHECKS, ("residuals", "missing", "design"), strict=True))

chosen = st.segmented_control(
    "Check",
    list(CHECKS),
    required=True,
    label_visibility="collapsed",
    **controls.bound("view", "checks", SETTING),
)
if chosen != "Missing values":
    censoring.stop_if_survival("Of these checks, only Missing values serves a survival time.")
CHECKS[chosen]()
