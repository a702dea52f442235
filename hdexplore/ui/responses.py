"""Choose several responses to analyse side by side."""

import streamlit as st

from hdexplore.data import Dataset
from hdexplore.ui import settings

_FIRST_CHOSEN = 3


def choose(data: Dataset) -> tuple[str, ...]:
    """The data's own response, and then any others that the visitor picks from its files.

    Every page that draws this shows the same choice.
    """
    others = [name for name in data.traits or () if name != data.response]
    if not others:
        return (data.response,)
    kept, key = settings.of("many")["responses"], "many-responses"
    shown = others[:_FIRST_CHOSEN] if kept is None else [name for name in kept if name in others]
    if st.session_state.get(key) != shown:
        st.session_state[key] = shown
    chosen = st.multiselect(
        "Further responses",
        others,
        key=key,
        on_change=lambda: settings.of("many").update(responses=st.session_state[key]),
        help="The Many responses page analyses each with the same covariates.",
        placeholder="None",
        filter_mode="contains",
    )
    return (data.response, *chosen)
