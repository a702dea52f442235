"""What surrounds every page: the sidebar, the title and the first data set."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdexplore import launch
from hdexplore.data.wording import counted, percent
from hdexplore.ui import links, loading, restoring, state

_HERE = Path(__file__).parent
# These pages have settings of their own, and so write their own address.
_LEARN = ("what_if", "planner", "lessons")
# The way through an analysis, by the pages' paths. The other pages follow in no order.
_NEXT = {"": "path", "path": "intervals", "intervals": "hierarchy", "hierarchy": "report"}


def show(sections: Mapping[str, Sequence[st.Page]]) -> None:
    """Draw the frame, and inside it the page that the visitor is on."""
    page = st.navigation(sections, expanded=True)
    st.set_page_config(
        page_title=f"{page.title} · hdexplore",
        page_icon=str(_HERE / "icon.svg"),
        layout="wide",
        # Any item brings up the menu, and with it the choice of light or dark.
        menu_items={"About": "**hdexplore**: which variables matter, and how sure can you be?"},
    )
    st.logo(str(_HERE / "logo.svg"), icon_image=str(_HERE / "icon.svg"))
    st.html(_HERE / "style.css")
    links.mend_history()
    state.begin()
    st.session_state.pages = {each.url_path: each for part in sections.values() for each in part}
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title(page.title, anchor=False)
        st.session_state.heading = st.container(
            horizontal=True, vertical_alignment="center", width="content"
        )
        if following := _NEXT.get(page.url_path):
            arrow = ":material/arrow_forward:"
            st.page_link(state.page(following), icon=arrow, icon_position="right")
    links.receive()
    with st.container():  # Always there, so that a message does not shift the page's widgets.
        if page.url_path != "lessons":  # A lesson brings its own data and its own α.
            _settle_data(page)
        links.show_problem()
    if page.url_path not in _LEARN:
        links.publish()
    _announce_compilation()
    page.run()


def heading() -> DeltaGenerator:
    """The place beside the page's title, for its choice of view and its Settings."""
    return cast(DeltaGenerator, st.session_state.heading)


def _settle_data(page: st.Page) -> None:
    loading.settle(st.empty())
    restoring.settle()
    links.settle()
    if page.url_path:  # The Data page has no path, and shows the problem beside its form.
        loading.show_problem()
    with st.sidebar:
        _describe_data()
        _choose_alpha()
        if page.url_path not in _LEARN:
            _offer_my_lambda()


def _describe_data() -> None:
    data = state.data()
    with st.container(gap="xxsmall"):
        st.text(state.loaded().title)
        st.caption(f"{counted(data.n, 'sample')} × {counted(data.p, data.noun)}")


def _choose_alpha() -> None:
    st.select_slider(
        "Error rate α",
        state.ALPHAS,
        key="alpha",
        format_func=percent,
        help="The share of studies in which you accept one or more false findings.",
        persist_state="session",
    )


def _offer_my_lambda() -> None:
    lam = state.my_lambda()
    st.toggle(
        "Use my λ" if lam is None else f"Use my λ ({lam:.3g})",
        key="use_my_lambda",
        disabled=lam is None,
        help="The tests choose their own λ, or one could drag it until something is significant. "
        "Drag λ on the Lasso path page, then switch this on to see its effect on them.",
        persist_state="session",
    )


def _announce_compilation() -> None:
    if launch.compiling() and not st.session_state.get("announced"):
        st.session_state.announced = True
        message = "First launch: compiling in the background. Later launches are quicker."
        st.toast(message, icon=":material/hourglass_top:", duration="long")
