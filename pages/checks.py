"""Checks: whether the model fits, and whether gaps or correlations could mislead."""

import streamlit as st

from hdexplore.ui import censoring, checks

CHECKS = {
    "Model fit": checks.residuals,
    "Missing values": checks.missing_values,
    "Design": checks.design,
}

chosen = st.segmented_control(
    "Check",
    list(CHECKS),
    default="Model fit",
    required=True,
    label_visibility="collapsed",
    key="check",
    persist_state="session",
)
if chosen != "Missing values":
    censoring.stop_if_survival("Of these checks, only Missing values serves a survival time.")
CHECKS[chosen]()
