"""Draw a result while it grows, with a way to stop it and keep what there is."""

from collections.abc import Callable, Hashable
from typing import Any, NoReturn, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdexplore.compute.studies import Stream
from hdexplore.errors import DataError
from hdexplore.jobs import Job, Request
from hdexplore.ui import figures, frame, state, text, waiting

_Result = TypeVar("_Result")

_FIRST_SECONDS = 0.4
_REDRAW_SECONDS = 1.0


def show(
    stream: Stream[_Result],
    opening: DeltaGenerator,
    lead: Callable[[_Result | None, bool], tuple[str, str]],
    draw: Callable[[_Result], None],
) -> tuple[_Result | None, bool]:
    """Put `lead(result so far, whether it is final)` in `opening`, and `draw` the result here.

    Returns those two once nothing runs any more, and until then no result. Only these parts of the
    page are drawn again meanwhile, so the controls stay in the visitor's hands.
    """
    request, visitor = stream.request, state.visitor()
    job = visitor.ask(request)
    if job and not job.finished.is_set():
        stream.feed.begun.wait(_FIRST_SECONDS)
    running = job is not None and not job.finished.is_set()
    final = job is not None and not running and job.error is None
    drawn: dict[Hashable, Any] = {}

    def so_far() -> _Result | None:
        if job is None:
            return _stopped(stream)
        return job.result if final else None if job.error else stream.feed.latest

    @st.fragment(run_every=_REDRAW_SECONDS if running else None)
    def redraw() -> None:
        if running and job and job.finished.is_set():
            st.rerun()
        result = so_far()
        with opening, st.container(key="steady"):
            if result is None and not running:
                text.lead("There is no result to show.")
            else:
                text.lead(*lead(result, final))
        if job and running:
            with frame.heading():
                _progress(request, job, result)
        elif not final:
            _offer_again(request, job.error if job else None)
        if result is not None:
            with figures.in_place(drawn if running else {}):
                draw(result)

    redraw()
    return None if running else so_far(), final


def refuse(opening: DeltaGenerator, error: DataError) -> NoReturn:
    """Say why the controls ask for nothing that can be run, and end the page."""
    with opening, st.container(key="steady"):
        text.lead("These settings cannot be run.")
    st.error(text.plain(str(error)), icon=":material/error:")
    st.stop()


def _progress(request: Request[Any], job: Job[Any], shown: object) -> None:
    with st.container(horizontal=True, vertical_alignment="center", width=340):
        st.progress(job.share, text.plain(f"{waiting.step_of(job) or request.kind}…"))
        if st.button("Stop", key=f"stop-{request.kind}", icon=":material/stop:"):
            st.session_state[f"stopped-{request.kind}"] = request.key, shown
            state.visitor().cancel(request)
            st.rerun()


def _offer_again(request: Request[Any], error: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if error:
            st.error(text.plain(error), icon=":material/error:")
        else:
            st.info("Stopped before the end.", icon=":material/block:")
        if st.button("Run again", key=f"retry-{request.kind}"):
            state.visitor().retry(request)
            st.rerun()


def _stopped(stream: Stream[_Result]) -> _Result | None:
    """What was on the screen when the visitor stopped, though the job may go on for others."""
    kept: Any = st.session_state.get(f"stopped-{stream.request.kind}")
    return kept[1] if kept and kept[0] == stream.request.key else None
