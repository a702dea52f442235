"""The Lasso path with its live λ control."""

from typing import Any

import streamlit as st

from hdexplore.ui import state
from hdexplore.ui.components.bundle import declare
from hdexplore.ui.components.colours import PALETTES

_component = declare("path")


def show(payload: dict[str, Any], step: int) -> None:
    """Draw the path with λ at `step`. The λ at which the visitor lets go becomes theirs."""
    key = state.data_key("path")

    def commit() -> None:
        state.set_my_lambda(payload["lambdas"][st.session_state[key]["step"]])

    _component(key=key, data=payload | {"step": step, "palettes": PALETTES}, on_step_change=commit)
