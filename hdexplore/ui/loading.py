"""Change the data set. The old one stays until the new one has been read and checked."""

import os
from pathlib import Path
from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import hdexplore as hd
from hdexplore import compute
from hdexplore.data import Table, list_samples
from hdexplore.jobs import Request
from hdexplore.ui import state, text, waiting


def begin(request: Request[hd.Dataset], title: str, sample: str | None = None) -> None:
    """Ask for a new data set. The next run of any page waits for it."""
    state.visitor().retry(request)
    st.session_state.update(pending=(request, title, sample), problem=None)


def settle(place: DeltaGenerator) -> None:
    """Make sure that there is a data set, and that it is the last one asked for."""
    if not state.has_data():
        _welcome(place)
    if pending := st.session_state.get("pending"):
        request, title, sample = pending
        job = waiting.finish(request, place)
        if job and job.error is None:
            state.replace_data(state.Loaded(job.result, title, sample))
        st.session_state.update(pending=None, problem=job.error if job else None)


def _welcome(place: DeltaGenerator) -> None:
    """Open on the file named on the command line if its response is plain, else on a sample."""
    first = list_samples()[0]
    with place:
        loaded = state.Loaded(waiting.result(compute.sample(first.key)), first.title, first.key)
    if path := os.environ.get("HDEXPLORE_FILE"):
        file = compute.file_table(Path(path))
        st.session_state.update(file=file, source="Upload")
        # If this fails, the Data page asks for the response or gives the reason.
        reading = waiting.finish(file, place)
        if reading and reading.error is None:
            job = waiting.finish(compute.table_dataset(file, reading.result), place)
            if job and job.error is None:
                loaded = state.Loaded(job.result, reading.result.name)
    state.replace_data(loaded)


def open_file(file: Request[Table] | None) -> None:
    """Put a file in front of the visitor, to choose its response. None takes it away."""
    if file:
        state.visitor().retry(file)
    st.session_state.update(file=file, source="Upload", problem=None)


def current_file() -> Request[Table] | None:
    return cast(Request[Table] | None, st.session_state.get("file"))


def forget_problem() -> None:
    st.session_state.problem = None


def show_problem() -> None:
    """Say why the last data set asked for was refused, if it was."""
    if problem := st.session_state.get("problem"):
        refuse(problem)


def refuse(problem: str) -> None:
    message = f"{problem} The data loaded before are still in use."
    st.error(text.plain(message), icon=":material/error:")
