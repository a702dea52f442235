"""The controls of the What if page: the study's settings, its sweep and the pinned scenario."""

from typing import Any

import streamlit as st

from hdexplore.charts.study_answers import SETTING_TITLES, method_title
from hdexplore.compute import studies
from hdexplore.data.simulation import NOISES
from hdexplore.errors import DataError
from hdexplore.experiments.registry import DEFAULT_METHODS, METHODS
from hdexplore.experiments.settings import OWN, StudySettings, parse_values
from hdexplore.experiments.studies import Study
from hdexplore.ui import controls, links, state, waiting
from hdexplore.ui.scenario import Form

_NOTHING = "nothing"
_STEPS = {
    "n": "50, 100, 200",
    "p": "100, 400, 1600",
    "active": "1, 3, 6, 10",
    "correlation": "0, 0.5, 0.8, 0.95",
    "snr": "0.5, 1, 2, 4, 8",
    "noise": ", ".join(NOISES),
}
_TITLES = {_NOTHING: "Nothing"} | SETTING_TITLES
_SCENARIO = {"design": "toeplitz", "n": 100, "p": 400, "active": 3, "snr": 4.0}
_STUDY = {"methods": list(DEFAULT_METHODS), "repeats": 200, "new_x": False}
_SWEEP = {"vary-0": _NOTHING, "vary-1": _NOTHING} | {f"steps-{k}": v for k, v in _STEPS.items()}

form = Form("what-if", _SCENARIO | _STUDY | _SWEEP)


def choose() -> StudySettings:
    """Draw the controls, and keep the address in step with them.

    Raises:
        DataError: They describe no study. All of them have been drawn by then.
    """
    links.restore("study", _restore)
    first, second = form.value("vary-0"), form.value("vary-1")
    varied = [] if first == _NOTHING else [first, second]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        values = form.scenario(fixed=varied)
        steps = _sweep()
        with controls.panel():
            values["methods"] = st.multiselect(
                "Methods", METHODS, format_func=method_title, **form.field("methods")
            )
            values["repeats"] = st.number_input("Repeats", 1, step=50, **form.field("repeats"))
            values["new_x"] = st.toggle(
                "Draw a new X for each repeat",
                help="The results then speak of all such variables, and not of one draw of them.",
                **form.field("new_x"),
            )
            values |= form.details(values)
    values["vary"] = {key: parse_values(key, text) for key, text in steps.items()}
    settings = StudySettings.from_json(values | {"alpha": state.alpha()})
    _publish(settings)
    return settings


def _sweep() -> dict[str, str]:
    """The settings to vary, with their values as typed."""
    steps: dict[str, str] = {}
    for place, label in enumerate(("Vary", "Also vary")):
        options = [_NOTHING, *(key for key in _STEPS if key not in steps)]
        if form.value(f"vary-{place}") not in options:
            form.put(**{f"vary-{place}": _NOTHING})
        field = form.field(f"vary-{place}")
        key = st.selectbox(label, options, format_func=_TITLES.__getitem__, width=150, **field)
        if key == _NOTHING:
            break
        if key == "noise":
            steps[key] = form.value("steps-noise")
        else:
            label = f"Values of {SETTING_TITLES[key].rpartition(', ')[2].lower()}"
            steps[key] = st.text_input(
                label, max_chars=200, width=170, **form.field(f"steps-{key}")
            )
    return steps


def _publish(settings: StudySettings) -> None:
    section, pin = settings.to_json(), st.session_state.get("pinned")
    shown = [settings]
    # A link holds one data set, so a study pinned on another cannot go into it.
    if pin and (pin[1] is None or pin[1].design is None or pin[1].design is state.data()):
        section["pinned"] = pin[0].to_json()
        shown.append(pin[0])
    links.publish(study=section, with_data=any(each.scenario.design == OWN for each in shown))


def _restore(values: dict[str, Any]) -> None:
    pin = values.pop("pinned", None)
    settings = StudySettings.from_json(values)
    pinned = None if pin is None else (StudySettings.from_json(pin), None)
    if not set(settings.vary) <= set(_STEPS):
        raise DataError("It varies a setting that the dashboard does not vary.")
    if settings.alpha != state.alpha():
        raise DataError("It gives two values of α.")
    varied = [*settings.vary, _NOTHING, _NOTHING]
    form.restore(
        settings.scenario,
        methods=list(settings.methods),
        **{key: getattr(settings, key) for key in ("repeats", "new_x", "rng")},
        **{f"vary-{place}": varied[place] for place in range(2)},
        **{f"steps-{key}": ", ".join(map(str, steps)) for key, steps in settings.vary.items()},
    )
    st.session_state.pinned = pinned


def pin(study: Study | None) -> None:
    """Keep a study to compare others with. None takes it away."""
    st.session_state.pinned = study and (study.settings, study)


def pinned() -> Study | None:
    """The pinned study, which is run first if it came as a link."""
    settings, study = st.session_state.get("pinned") or (None, None)
    if settings and study is None:
        design = state.data() if settings.scenario.design == OWN else None
        if study := waiting.optional(studies.study(settings, design, "Pinned study").request):
            pin(study)
    return study if isinstance(study, Study) else None
