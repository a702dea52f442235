"""Change the data set. The old one stays until the new one has been read and checked."""

from __future__ import annotations

import streamlit as st

import hdexplore as hd
from hdexplore import compute
from hdexplore.jobs import Request
from hdexplore.ui import state, text, waiting


def begin(request: Request[hd.Dataset], title: str, sample: str | None = None) -> None:
    """Ask for a new data set, from a widget's callback. Any page will wait for it."""
    state.visitor().retry(request)
    st.session_state.update(pending=(request, title, sample), problem=None)


def settle() -> None:
    """Make sure that there is a data set, and that it is the last one asked for."""
    if not state.has_data():
        state.replace_data(state.Loaded(waiting.result(compute.simulation()), "Simulation"))
    if pending := st.session_state.get("pending"):
        request, title, sample = pending
        job = waiting.finish(request, st.empty())
        if job and job.error is None:
            state.replace_data(state.Loaded(job.result, title, sample))
        st.session_state.update(pending=None, problem=job.error if job else None)


def show_problem() -> None:
    """Say why the last data set asked for was refused, if it was."""
    if problem := st.session_state.get("problem"):
        refuse(problem)


def refuse(problem: str) -> None:
    message = f"{problem} The data loaded before are still in use."
    st.error(text.plain(message), icon=":material/error:")
