"""The widgets that change `settings`, each choice with its sentence on what it assumes."""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdexplore.charts.verdicts import worded
from hdexplore.data.grouping import read_grouping
from hdexplore.data.wording import percent
from hdexplore.errors import DataError
from hdexplore.methods import catalogue
from hdexplore.methods.catalogue import Choice
from hdexplore.ui import frame, search, settings, state, text

WIDTH = 380
_AUTOMATIC = "automatic"
_OWN = "own"
_GROUPING_MEGABYTES = 20

OWN_TREE = Choice(
    "Your grouping", "The grouping must have been made without looking at the response."
)


def bound(
    analysis: str, name: str, stand_ins: Mapping[Any, Any] | None = None, key: str = ""
) -> dict[str, Any]:
    """The arguments that tie a widget to a setting.

    `stand_ins` are options that stand for a value which a widget cannot hold, such as None.
    `key` tells apart several widgets of one setting.
    """
    key, stand_ins = key or f"{analysis}-{name}", stand_ins or {}
    value = settings.of(analysis)[name]
    shown = next((option for option, meant in stand_ins.items() if meant == value), value)
    if st.session_state.get(key) != shown:
        st.session_state[key] = shown

    def keep() -> None:
        chosen = st.session_state[key]
        meant = stand_ins.get(chosen, chosen) if isinstance(chosen, str) else chosen
        settings.of(analysis)[name] = meant

    return {"key": key, "on_change": keep}


def view(label: str, titles: Mapping[str, str], analysis: str, name: str) -> str:
    """A switch beside the page's title, among the values of a setting."""
    chosen = frame.heading().segmented_control(
        label,
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(analysis, name),
    )
    return str(chosen)


def panel() -> DeltaGenerator:
    """The page's Settings. They open beside its title, where a new result does not move them."""
    button = frame.heading().popover("Settings", icon=":material/tune:")
    return button.container(width=WIDTH)


def pick(label: str, analysis: str, name: str, titles: Mapping[str, str]) -> str:
    """A list of the values of a setting, under their `titles`."""
    tied = bound(analysis, name)
    return str(st.selectbox(label, list(titles), format_func=titles.__getitem__, **tied))


def titles(choices: Mapping[str, Choice]) -> dict[str, str]:
    """What each choice is called in a list of them."""
    return {
        key: choice.title + " (default)" * (key == "default") for key, choice in choices.items()
    }


def choose(
    label: str,
    analysis: str,
    name: str,
    choices: Mapping[str, Choice],
    stand_ins: Mapping[str, Any] | None = None,
) -> None:
    """A list of choices for a setting, with what the chosen one assumes."""
    with st.container(gap="xxsmall"):
        chosen = st.selectbox(
            label,
            list(choices),
            format_func=titles(choices).__getitem__,
            **bound(analysis, name, stand_ins),
        )
        st.caption(worded(choices[chosen].assumes, state.data().noun))


def _choose_or_leave(
    label: str, analysis: str, name: str, choices: Mapping[str, Choice], own: str
) -> None:
    """`own` says what the method does if it is left to choose."""
    automatic = {_AUTOMATIC: Choice("The method's own", own)}
    choose(label, analysis, name, {**automatic, **choices}, {_AUTOMATIC: None})


def _sentence(choice: Choice) -> str:
    return f"{choice.title}: {choice.assumes[0].lower()}{choice.assumes[1:]}"


def intervals() -> None:
    choose("Method", "intervals", "method", catalogue.INTERVAL_METHODS)
    method = catalogue.INTERVAL_METHODS[settings.of("intervals")["method"]]
    own = _sentence(catalogue.ADJUSTMENTS[method.adjustments[0]])
    _choose_or_leave("Adjustment", "intervals", "adjustment", catalogue.ADJUSTMENTS, own)
    st.segmented_control(
        "Confidence level",
        settings.LEVELS,
        format_func=percent,
        required=True,
        **bound("intervals", "level"),
    )
    st.toggle(
        "Simultaneous intervals",
        help="Wider intervals, whose level holds for all of them at once.",
        **bound("intervals", "simultaneous"),
    )


def hierarchy() -> None:
    chosen = settings.of("hierarchy")
    choose("Method", "hierarchy", "method", catalogue.HIERARCHY_METHODS)
    own = "It shares α among the groups in a way of its own."
    if settings.has_sets():
        own = _sentence(catalogue.ADJUSTMENTS["holm"])
    elif "rule" in catalogue.HIERARCHY_METHODS[chosen["method"]].settings:
        own = _sentence(catalogue.RULES["inheritance"])
    _choose_or_leave("Adjustment", "hierarchy", "rule", catalogue.RULES, own)

    if not isinstance(chosen["tree"], str):  # Kept, so that one can try another tree and return.
        st.session_state.own_tree = chosen["tree"]
    if grouping := st.session_state.get("own_tree"):
        choose("Tree", "hierarchy", "tree", {**catalogue.TREES, _OWN: OWN_TREE}, {_OWN: grouping})
    else:
        choose("Tree", "hierarchy", "tree", catalogue.TREES)
    _upload_grouping()


def _upload_grouping() -> None:
    key, noun = state.data_key("grouping"), state.data().noun

    def read() -> None:
        if (file := st.session_state[key]) is None:
            return
        try:
            settings.of("hierarchy")["tree"] = read_grouping(file, state.data())
        except DataError as error:
            st.session_state.grouping_problem = str(error)

    with st.container(gap="xxsmall"):
        st.file_uploader(
            "Or a grouping of your own",
            key=key,
            on_change=read,
            max_upload_size=_GROUPING_MEGABYTES,
        )
        st.caption(
            f"A CSV or TSV file with two columns: a {noun}, then its group, such as a pathway or "
            f"a chromosome. A {noun} may be in several groups."
        )
    if problem := st.session_state.pop("grouping_problem", None):
        st.error(text.plain(f"{problem} The tree is unchanged."), icon=":material/error:")


def variables(label: str, placeholder: str, analysis: str, name: str) -> list[str]:
    """A box for a setting that names variables."""
    listed = search.options(analysis)
    del listed["key"], listed["persist_state"]
    listed.update(label=label, label_visibility="visible", placeholder=placeholder)
    return st.multiselect(**listed, **bound(analysis, name), select_all=False)


def among(label: str, options: list[str], analysis: str, name: str, **more: Any) -> list[str]:
    """A box for a setting that lists some of `options`. Any others are dropped from it."""
    chosen = settings.of(analysis)
    chosen[name] = [each for each in chosen[name] if each in options]
    return st.multiselect(label, options, **bound(analysis, name), select_all=False, **more)


def named_group() -> None:
    noun = state.data().noun
    variables(f"{noun.title()}s of the group", f"Add a {noun} to the group", "group", "variables")
    with st.container(width=WIDTH):
        choose("Statistic", "group", "statistic", catalogue.GROUP_STATISTICS)
