"""The Lasso path with its live λ control."""

from typing import Any

import streamlit as st

from hdexplore.charts.palette import PALETTES
from hdexplore.ui import state
from hdexplore.ui.components import declare

_component = declare("path")


def position(estimator: str) -> float | None:
    """Where the visitor left λ. Ridge's is on another scale, and never reaches the tests."""
    if estimator == "ridge":
        return st.session_state.get(state.data_key("ridge_lambda"))
    return state.my_lambda()


def show(payload: dict[str, Any], step: int) -> None:
    """Draw the path with λ at `step`. The λ at which the visitor lets go becomes theirs."""
    estimator = payload["estimator"]
    key = state.data_key(f"path-{estimator}")

    def commit() -> None:
        lam = payload["lambdas"][st.session_state[key]["step"]]
        if estimator == "ridge":
            st.session_state[state.data_key("ridge_lambda")] = lam
        else:
            state.set_my_lambda(lam)

    _component(key=key, data=payload | {"step": step, "palettes": PALETTES}, on_step_change=commit)
