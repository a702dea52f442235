"""Checks: whether the model fits, and whether gaps or correlations could mislead."""

import streamlit as st

from hdexplore.ui import checks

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
CHECKS[chosen]()
