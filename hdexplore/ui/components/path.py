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

    # The browser reads the step only when it mounts the component. Holding it until the next
    # mount keeps the message the same, and Streamlit does not send a large message twice.
    if key not in st.session_state:
        st.session_state.path_start = step
    data = payload | {"step": st.session_state.path_start, "palettes": PALETTES}
    _component(key=key, data=data, on_step_change=commit)
