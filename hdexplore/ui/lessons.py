"""The widgets of the Lessons page. Each lesson keeps its settings while another is open."""

from typing import Any

import streamlit as st

from hdexplore.data.wording import short
from hdexplore.errors import DataError
from hdexplore.lessons import LESSONS, Control, Lesson

_NAMES = list(LESSONS)
_TITLES = {name: f"{k}. {LESSONS[name].title}" for k, name in enumerate(_NAMES, 1)}
_MOST_BUTTONS = 3


def restore(values: dict[str, Any]) -> None:
    """Take on the lesson and the settings of a link."""
    name = values.pop("name", None)
    if name not in _NAMES:
        raise DataError(f"There is no lesson called {short(str(name))}.")
    settings = LESSONS[name].settings(values)
    st.session_state.update({_key(name, key): value for key, value in settings.items()})
    st.session_state.lesson = name


def choose() -> Lesson:
    """The list of lessons, between the buttons that turn to the last and the next."""
    place = _NAMES.index(st.session_state.setdefault("lesson", _NAMES[0]))

    def turn(step: int) -> None:  # From the lesson in the session, so that quick clicks all count.
        reached = _NAMES.index(st.session_state.lesson) + step
        st.session_state.lesson = _NAMES[min(max(reached, 0), len(_NAMES) - 1)]

    name = st.selectbox(
        "Lesson",
        _NAMES,
        format_func=_TITLES.__getitem__,
        key="lesson",
        label_visibility="collapsed",
        persist_state="session",
        width=260,
    )
    row = st.container(horizontal=True, width="content")
    row.button("Previous", on_click=turn, args=(-1,), disabled=place == 0)
    row.button("Next", on_click=turn, args=(1,), disabled=name == _NAMES[-1], type="primary")
    return LESSONS[name]


def controls(lesson: Lesson) -> dict[str, Any]:
    """Draw the lesson's controls in a row, and return their values with the seed."""
    seed = _key(lesson.name, "rng")

    def draw_again() -> None:
        st.session_state[seed] += 1

    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="controls"):
        settings = {control.name: _control(lesson, control) for control in lesson.controls}
        st.button("Draw again", icon=":material/casino:", on_click=draw_again)
    return settings | {"rng": st.session_state.setdefault(seed, 0)}


def _control(lesson: Lesson, control: Control) -> Any:
    key = _key(lesson.name, control.name)
    st.session_state.setdefault(key, control.default)
    kept: dict[str, Any] = {"key": key, "persist_state": "session"}
    if isinstance(control.default, str) and len(control.options) <= _MOST_BUTTONS:
        return st.segmented_control(control.label, control.options, required=True, **kept)
    return st.select_slider(control.label, control.options, format_func=_shown, **kept)


def _shown(option: str | float) -> str:
    return option if isinstance(option, str) else f"{option:,g}".replace("-", "−")


def _key(lesson: str, setting: str) -> str:
    return f"lesson-{lesson}-{setting}"
