"""The controls of the Planner page."""

from typing import Any

import streamlit as st

from hdexplore.errors import DataError
from hdexplore.experiments.measures import LOCATED
from hdexplore.experiments.planner import FEWEST_REPEATS, FEWEST_TO_TRY, PlanSettings
from hdexplore.experiments.settings import OWN
from hdexplore.ui import controls, links, state
from hdexplore.ui.scenario import Form
from hdexplore.ui.sources.simulation import LOADED

_GOALS = {"group": "Its group", "variable": "The variable itself"}
_POWERS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_START = 100
_SCENARIO = {"design": "blocks", "p": 200, "active": 3, "snr": 1.0}

form = Form("planner", _SCENARIO | {"power": 0.8, "find": "group", "repeats": 200, "max_n": 2000})


def offer_loaded_data() -> None:
    """Have the planner open on the present data set, unless it has been offered these before."""
    if st.session_state.get("offered-to-planner") != state.data().digest:
        st.session_state["offered-to-planner"] = state.data().digest
        data = state.data()
        form.put(design=LOADED, max_n=max(form.value("max_n"), 4 * data.n))
        if data.family == "binomial":
            form.put(response="Yes or no", cases=round(float(data.y.mean()), 2))
        elif data.status is not None:
            form.put(response="Survival time", censored=round(1 - float(data.status.mean()), 2))


def choose() -> PlanSettings:
    """Draw the controls, and keep the address in step with them.

    Raises:
        DataError: They describe no plan. All of them have been drawn by then.
    """
    links.restore("planner", _restore)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        values = form.scenario(with_n=False)
        values["find"] = st.selectbox(
            "To find",
            _GOALS,
            format_func=_GOALS.__getitem__,
            help=f"A group has at most {LOCATED} correlated variables. It takes fewer samples.",
            width=190,
            **form.field("find"),
        )
        values["power"] = st.selectbox(
            "With power",
            _POWERS,
            format_func="{:.0%}".format,
            help="The chance that a given true variable is found.",
            width=124,
            **form.field("power"),
        )
        with controls.panel():
            values["repeats"] = st.number_input(
                "Repeats near the answer",
                FEWEST_REPEATS,
                step=100,
                help="Four times as many halve the uncertainty.",
                **form.field("repeats"),
            )
            values["max_n"] = st.number_input(
                "Most samples to try", FEWEST_TO_TRY, step=500, **form.field("max_n")
            )
            values |= form.details(values)
    own = values["design"] == OWN
    values |= {"n": None if own else _START, "alpha": state.alpha()}
    settings = PlanSettings.from_json(values)
    links.publish(planner=settings.to_json(), with_data=own)
    return settings


def _restore(values: dict[str, Any]) -> None:
    settings = PlanSettings.from_json(values)
    offered = settings.power in _POWERS and settings.method == "hierarchy"
    if not offered or settings.scenario.n not in (None, _START) or settings.alpha != state.alpha():
        raise DataError("It asks for a plan that the dashboard does not offer.")
    keys = ("power", "find", "repeats", "max_n", "rng")
    form.restore(settings.scenario, **{key: getattr(settings, key) for key in keys})
