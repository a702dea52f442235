"""Simulate data whose truth is known."""

from inspect import signature
from typing import Any

import numpy as np
import streamlit as st

from hdexplore import compute, limits
from hdexplore.data import DESIGNS, Origin, simulate
from hdexplore.ui import loading, state

LOADED = "loaded"
_ON = "Simulation on "
DESIGN_TITLES = {
    "blocks": "In blocks of ten",
    "toeplitz": "Like their neighbours (Toeplitz)",
    "equicorrelated": "All equally correlated",
    "factors": "Driven by five factors",
    "genotypes": "Genotypes with linkage",
    "independent": "Independent",
    LOADED: "Those loaded now",
}
RESPONSES: dict[str, dict[str, str]] = {
    "With normal noise": {"noise": "gaussian"},
    "With heavy tails (t₃)": {"noise": "t3"},
    "With unequal variances": {"noise": "unequal"},
    "Yes or no": {"family": "binomial"},
    "Survival time": {"family": "cox"},
}
_FIRST = {
    "design": "blocks",
    "n": 100,
    "p": 200,
    "response": "With normal noise",
    "active": 3,
    "snr": 4.0,
    "seed": 1,
} | {f"correlation-{name}": round(design.correlation, 2) for name, design in DESIGNS.items()}
_MOST_CORRELATION = 0.99
_MOST_SEED = 2**53 - 1  # The largest whole number that a browser holds exactly.


def _field(name: str, width: int = 150) -> dict[str, Any]:
    key = f"simulate-{name}"
    st.session_state.setdefault(key, _FIRST[name])
    return {"key": key, "persist_state": "session", "width": width}


def _follow(origin: Origin | None) -> None:
    """Show the settings of a simulation that came from a link, a settings file or another page."""
    if not origin or origin.kind != "simulation" or origin == st.session_state.get("followed"):
        return
    st.session_state.followed = origin
    call = signature(simulate).bind(**origin.settings)
    call.apply_defaults()
    given = call.arguments
    design = LOADED if origin.base else given["design"]
    fields = {key: given[key] for key in ("n", "p") if not origin.base}
    fields |= {"design": design, "snr": float(given["snr"]), "seed": min(given["rng"], _MOST_SEED)}
    active = given["active"]
    fields["active"] = active if isinstance(active, int) else len(np.atleast_1d(active))
    if not origin.base and given["correlation"] is not None:
        fields[f"correlation-{design}"] = min(float(given["correlation"]), _MOST_CORRELATION)
    for title, settings in RESPONSES.items():
        if settings.items() <= given.items():
            fields["response"] = title
    st.session_state.update({f"simulate-{name}": value for name, value in fields.items()})


def form() -> None:
    _follow(state.loaded().origin)
    settings: dict[str, Any] = {}
    top, bottom = st.container(horizontal=True), st.container(horizontal=True)
    design = top.selectbox(
        "Variables", DESIGN_TITLES, format_func=DESIGN_TITLES.__getitem__, **_field("design", 316)
    )
    if design != LOADED:
        n = top.number_input("Samples, n", limits.MIN_SAMPLES, step=10, **_field("n"))
        p = top.number_input("Variables, p", 1, step=100, **_field("p"))
        settings |= {"n": n, "p": p}
    if design not in (LOADED, "independent"):
        settings["correlation"] = top.number_input(
            "Correlation", 0.0, _MOST_CORRELATION, step=0.05, **_field(f"correlation-{design}")
        )
    settings |= RESPONSES[bottom.selectbox("Response", RESPONSES, **_field("response", 316))]
    settings["active"] = bottom.number_input(
        "True effects", 0, help="How many variables truly matter.", **_field("active")
    )
    settings["snr"] = bottom.number_input(
        "Signal to noise",
        0.0,
        step=1.0,
        format="%g",
        help="The variance of the signal over that of the noise. For a yes/no response, the "
        "variance of the log odds, and for survival that of the log hazard.",
        **_field("snr"),
    )
    settings["rng"] = bottom.number_input(
        "Seed", 0, help="Another seed draws another data set.", **_field("seed")
    )
    if st.button("Simulate", type="primary"):
        if design == LOADED:
            title = _ON + state.loaded().title.removeprefix(_ON)
            base = state.loaded().origin
            origin = base and Origin("simulation", settings, base)
            loading.begin(compute.simulation(state.data(), **settings), title, origin)
        else:
            origin = Origin("simulation", {"design": design, **settings})
            loading.begin(compute.simulation(design, **settings), f"Simulation ({design})", origin)
        st.rerun()
