"""One visitor's choices, which hold on every page."""

from dataclasses import dataclass
from typing import cast

import streamlit as st

import hdexplore as hd
from hdexplore import compute
from hdexplore.data import Origin
from hdexplore.jobs import Visitor
from hdexplore.ui import settings

ALPHAS = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
DEFAULTS = {
    "source": "Sample",
    "alpha": 0.05,
    "my_lambda": None,
    "use_my_lambda": False,
}
"""The choices that more than one page needs. Their widgets use these keys."""


@dataclass(frozen=True)
class Loaded:
    """A data set, with what to call it and how to get it again."""

    data: hd.Dataset
    title: str
    origin: Origin | None = None

    @property
    def sample(self) -> str | None:
        """Its key, if it is one of the samples as it comes."""
        whole = self.origin and self.origin.kind == "sample" and len(self.origin.settings) == 1
        return self.origin.settings["key"] if self.origin and whole else None


def begin() -> None:
    """Give a new visitor the defaults."""
    for key, value in DEFAULTS.items():
        st.session_state.setdefault(key, value)
    if "visitor" not in st.session_state:
        st.session_state.visitor = compute.new_visitor()
    _connection()


def _depart(visitor: Visitor) -> None:
    visitor.depart(st.get_option("server.disconnectedSessionTTL"))


@st.cache_resource(scope="session", on_release=_depart, show_spinner=False)
def _connection() -> Visitor:
    """Released as the tab disconnects. Streamlit keeps its session until some other tab comes."""
    visitor().arrive()
    return visitor()


def visitor() -> Visitor:
    return cast(Visitor, st.session_state.visitor)


def page(url_path: str) -> st.Page:
    """A page of the navigation, to link or switch to."""
    return cast(st.Page, st.session_state.pages[url_path])


def has_data() -> bool:
    return "loaded" in st.session_state


def loaded() -> Loaded:
    return cast(Loaded, st.session_state.loaded)


def open_on(first: Loaded) -> None:
    """Begin with the data that a bare address gives."""
    st.session_state.opening = first.origin
    replace_data(first)


def is_at_opening() -> bool:
    """Whether a bare address gives the present data."""
    return "opening" in st.session_state and st.session_state.opening == loaded().origin


def data() -> hd.Dataset:
    """The current data set. There always is one by the time a page runs."""
    return loaded().data


def replace_data(new: Loaded) -> None:
    """Move on to `new`. The work on the old data stops, and its λ is forgotten."""
    if not has_data() or data().digest != new.data.digest:
        visitor().abandon()
        st.session_state.update(my_lambda=None, use_my_lambda=False)
        settings.forget_names()
    st.session_state.loaded = new


def data_key(name: str) -> str:
    """A widget key that starts afresh with each data set."""
    return f"{name}-{data().digest[:16]}"


def alpha() -> float:
    return cast(float, st.session_state.alpha)


def my_lambda() -> float | None:
    """Where the visitor left λ on the path, or None if they have not moved it on these data."""
    return cast(float | None, st.session_state.my_lambda)


def set_my_lambda(lam: float) -> None:
    """Call this from a widget's callback, so that the sidebar, drawn first, shows the new λ."""
    st.session_state.my_lambda = float(lam)


def lambda_for_tests() -> float | None:
    """The visitor's λ if they asked for it to be used; None lets the tests choose their own."""
    return my_lambda() if st.session_state.use_my_lambda else None
