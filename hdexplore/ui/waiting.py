"""Wait for a result, with a progress bar and a way to cancel."""

from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdexplore import launch
from hdexplore.jobs import Job, Request
from hdexplore.ui import state
from hdexplore.ui.text import plain

_Result = TypeVar("_Result")

_QUIET_SECONDS = 0.3  # The bar is then on the screen within half a second.
_REDRAW_SECONDS = 0.15


def result(request: Request[_Result]) -> _Result:
    """The result of `request`. If it fails or is cancelled, say so and end the page here."""
    value = optional(request)
    if value is None:
        st.stop()
    return value


def optional(request: Request[_Result]) -> _Result | None:
    """The result of `request`. If it fails or is cancelled, say so and return None."""
    place = st.empty()
    job = finish(request, place)
    if job and job.error is None:
        return job.result
    with place.container():
        if job and job.error:
            st.error(plain(f"{request.kind}: {job.error}"), icon=":material/error:")
        else:
            st.info(f"{request.kind}: cancelled.", icon=":material/block:")
        retry = state.visitor().retry
        st.button("Run again", key=f"retry-{request.kind}", on_click=retry, args=(request,))
    return None


def finish(request: Request[_Result], place: DeltaGenerator) -> Job[_Result] | None:
    """Show progress in `place` until the job ends, and return it; None if it was cancelled.

    The script waits on the job itself, so the page goes on the moment it ends. Any click breaks
    off the script at the next redraw of the bar, and leaves the job running.
    """
    visitor = state.visitor()
    job = visitor.ask(request)
    if job is None or job.finished.wait(_QUIET_SECONDS):
        return job
    with place.container(border=True, horizontal=True, vertical_alignment="center"):
        bar = st.progress(job.share, _caption(request, job))
        # The opening data and then those of a link are two of a kind in one run.
        key = f"cancel-{hash(request.key)}"
        st.button("Cancel", key=key, on_click=visitor.cancel, args=(request,))
    while not job.finished.wait(_REDRAW_SECONDS):
        bar.progress(job.share, _caption(request, job))
    place.empty()
    return job


def step_of(job: Job[Any]) -> str:
    """What a job is waiting for or doing, if it has said."""
    return "Compiling, on the first launch only" if launch.compiling() else job.step


def _caption(request: Request[Any], job: Job[Any]) -> str:
    step = step_of(job)
    return plain(f"{request.kind} · {step}…" if step else f"{request.kind}…")
