"""Choose several responses to analyse side by side."""

import streamlit as st

from hdexplore.data import Dataset
from hdexplore.ui import state

_FIRST_CHOSEN = 3


def choose(data: Dataset) -> tuple[str, ...]:
    """The data's own response, and then any others that the visitor picks from its files.

    Every page that draws this shows the same choice.
    """
    others = [name for name in data.traits or () if name != data.response]
    if not others:
        return (data.response,)
    chosen = st.multiselect(
        "Further responses",
        others,
        others[:_FIRST_CHOSEN],
        key=state.data_key(f"responses-{hash(tuple(others))}"),
        help="The Many responses page analyses each with the same covariates.",
        placeholder="None",
        filter_mode="contains",
        persist_state="session",
    )
    return (data.response, *chosen)
