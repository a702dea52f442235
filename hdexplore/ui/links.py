"""Keep the address in step with the page, and open the page that an address describes.

The frame does this for the data, α, λ and the settings of the analyses. A page with settings of its
own calls `restore` before it draws its widgets, and `publish` once it has read them. Nothing that
came from a visitor's file goes into an address.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlencode, urlsplit

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from hdexplore import compute
from hdexplore.data import Origin
from hdexplore.data.wording import short, without_keywords
from hdexplore.errors import DataError
from hdexplore.report.settings import source_title
from hdexplore.ui import address, loading, settings, state, text

_OF_THE_FRAME = ("data", "analysis")
_OWN_FILES = ("files", "own")
_HISTORY = Path(__file__).with_name("history.js").read_text("utf-8")


def mend_history() -> None:
    """Make each press of the browser's Back button undo something."""
    st.html(f"<script>{_HISTORY}</script>", unsafe_allow_javascript=True)


def receive() -> None:
    """Read the address as a visitor arrives, and when they go back or forward.

    At other times the address may lag behind a quick hand, and would undo its last move.
    """
    arriving = "link" not in st.session_state
    context = get_script_run_ctx()
    if not arriving and not (context and context.is_history_navigation):
        return
    st.session_state.link = {}
    try:
        query = [(key, text) for key in st.query_params for text in st.query_params.get_all(key)]
        st.session_state.files_lost = arriving and _OWN_FILES in query
        sections = address.decode(query)
        if not arriving:
            sections = _revisited(sections)
        if "data" in sections:
            _ask_for(Origin.from_json(sections["data"]))
        st.session_state.link = sections
    except DataError as error:
        st.session_state.link_problem = str(error)


def settle() -> None:
    """Take on the link's α, λ and settings once its data are there, before the sidebar is drawn."""
    if _received().pop("data", None) and (problem := st.session_state.get("problem")):
        loading.forget_problem()
        st.session_state.update(link={}, link_problem=problem)
    restore("analysis", _apply_analysis)


def show_problem() -> None:
    """Say why the link was refused, if it was, until the visitor's next move."""
    if problem := st.session_state.pop("link_problem", None):
        _refuse(problem)
    if st.session_state.pop("files_lost", False) and state.has_data():
        message = (
            "This page was showing data from your own files, which neither a reload nor a link "
            f"keeps. It now shows “{state.loaded().title}”. Open the files again on the Data page."
        )
        st.warning(text.plain(message), icon=":material/link_off:")


def restore(section: str, apply: Callable[[dict[str, Any]], None]) -> None:
    """If the visitor has just come by a link with this section, call `apply` with it.

    The values are any JSON, from anyone. `apply` checks them all, and either raises `DataError`,
    which is shown here, or puts them in the session.
    """
    if (values := _received().pop(section, None)) is not None:
        try:
            apply(values)
        except DataError as error:
            _refuse(str(error))


def can_hold_data() -> bool:
    """Whether a link restores the present data, which it does unless they are a visitor's own."""
    origin = state.loaded().origin
    return origin is not None and not origin.files


def publish(*, with_data: bool = True, **own: Mapping[str, Any]) -> None:
    """Write the address, and offer it in the sidebar. Call it once a run, outside any fragment.

    Args:
        with_data: Whether the page depends on the data or the settings of the analyses.
        own: The page's section, as in `study={...}`, made only of what JSON can hold.
    """
    sections, remark = dict(own), "It opens this page with these settings and the same numbers."
    marks = []
    if with_data and not can_hold_data():
        # Without the mark, a reload would put the opening data in their place and say nothing.
        sections, marks = {}, [] if state.is_at_opening() else [_OWN_FILES]
        remark = (
            "Your files never go into a link, so this one only opens the page. To share the "
            "analysis, send the files with the settings.json of the Report page."
        )
    elif with_data:
        analysis = _analysis()
        if own or analysis or not state.is_at_opening():
            origin = cast(Origin, state.loaded().origin)
            sections = {"data": origin.to_json(), "analysis": analysis, **own}
        if _has_own_grouping():
            remark = "It restores all but your grouping, as your files never go into a link."
    elif "lesson" not in own:
        sections["analysis"] = {"alpha": state.alpha()}
    try:
        query = [*marks, *address.encode(sections)]
    except DataError as error:
        query, remark = [], f"{error} This one only opens the page."
    st.query_params.from_dict(query)
    with st.sidebar.popover("Share a link", icon=":material/link:", width="stretch"):
        link = f"{st.context.url or ''}?{urlencode(query)}".removesuffix("?")
        st.code(link, language=None, wrap_lines=True, width=420)
        if urlsplit(link).hostname in ("localhost", "127.0.0.1"):
            remark += " It works only on a computer that runs hdexplore itself, so not on a phone."
        st.caption(remark, width=420)


def _received() -> address.Sections:
    return cast(address.Sections, st.session_state.link)


def _revisited(sections: address.Sections) -> address.Sections:
    """Going back leaves the data and the analyses as they are. A study takes its α with it."""
    own = {name: values for name, values in sections.items() if name not in _OF_THE_FRAME}
    alpha = sections.get("analysis", {}).get("alpha", state.DEFAULTS["alpha"])
    if own.keys() - {"lesson"} and alpha in state.ALPHAS:
        st.session_state.alpha = alpha
    return own


def _refuse(problem: str) -> None:
    message = f"This link could not be opened. {without_keywords(problem)}"
    st.error(text.plain(message), icon=":material/link_off:")


def _ask_for(origin: Origin) -> None:
    base: Origin | None = origin
    while base:
        if base.kind == "file":
            raise DataError("It names a file, and a link never opens one.")
        if base.kind == "sample" and "key" not in base.settings:
            raise DataError("It does not say which sample to open.")
        base = base.base
    loading.begin(compute.without_files(origin), source_title(origin), origin)
    st.session_state.source = "Simulate" if origin.kind == "simulation" else "Sample"


def _has_own_grouping() -> bool:
    return not isinstance(settings.of("hierarchy")["tree"], str)


def _analysis() -> dict[str, Any]:
    """What the visitor has changed."""
    changed = {
        key: st.session_state[key]
        for key in ("alpha", "my_lambda", "use_my_lambda")
        if st.session_state[key] != state.DEFAULTS[key]
    }
    for analysis, usual in settings.DEFAULTS.items():
        for key, value in settings.of(analysis).items():
            if value != usual[key] and not isinstance(value, dict):
                changed.setdefault(analysis, {})[key] = value
    return changed


def _apply_analysis(values: dict[str, Any]) -> None:
    alpha = values.pop("alpha", state.DEFAULTS["alpha"])
    lam, use = values.pop("my_lambda", None), values.pop("use_my_lambda", False)
    if alpha not in state.ALPHAS:
        raise DataError(f"The dashboard does not offer α = {short(str(alpha))}.")
    if lam is not None and (type(lam) not in (int, float) or lam <= 0):
        raise DataError(f"λ must be a positive number, not {short(str(lam))}.")
    if not isinstance(use, bool) or (use and lam is None):
        raise DataError("It asks to use a λ, and gives none.")
    settings.restore(values)
    st.session_state.update(alpha=alpha, my_lambda=lam and float(lam), use_my_lambda=use)
