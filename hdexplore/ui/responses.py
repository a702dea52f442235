"""Choose several responses to analyse side by side."""

from dataclasses import replace

import streamlit as st

from hdexplore.compute.datasets import shared_roles
from hdexplore.data import Dataset, Origin
from hdexplore.ui import settings, state

_FIRST_CHOSEN = 3


def choose(data: Dataset) -> tuple[str, ...]:
    """The data's own response, and then any others that the visitor picks from its files."""
    others = [name for name in data.traits or () if name != data.response]
    if not others:
        return (data.response,)
    kept, key = settings.of("many")["responses"], "many-responses"
    first = others if data.genotypes is None else others[:_FIRST_CHOSEN]
    shown = first if kept is None else [name for name in kept if name in others]
    if st.session_state.get(key) != shown:
        st.session_state[key] = shown
    chosen = st.multiselect(
        "Further responses",
        others,
        key=key,
        on_change=lambda: settings.of("many").update(responses=st.session_state[key]),
        help="Each is analysed with the same covariates.",
        placeholder="None",
        filter_mode="contains",
    )
    return (data.response, *chosen)


def origin() -> Origin | None:
    """How a script reads the present data for many responses, if it can."""
    source = state.loaded().origin
    if source and source.kind == "file":
        return replace(source, settings=shared_roles(source.settings))
    return None if state.data().genotypes is None else source
