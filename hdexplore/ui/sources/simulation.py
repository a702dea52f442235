"""Simulate data whose truth is known."""

from typing import Any

import streamlit as st

from hdexplore import compute, limits
from hdexplore.data import DESIGNS, Origin
from hdexplore.ui import loading, state

_LOADED = "loaded"
_ON = "Simulation on "
_DESIGNS = {
    "blocks": "In blocks of ten",
    "toeplitz": "Like their neighbours (Toeplitz)",
    "equicorrelated": "All equally correlated",
    "factors": "Driven by five factors",
    "genotypes": "Genotypes with linkage",
    "independent": "Independent",
    _LOADED: "Those loaded now",
}
_RESPONSES: dict[str, dict[str, str]] = {
    "With normal noise": {"noise": "gaussian"},
    "With heavy tails (t₃)": {"noise": "t3"},
    "With unequal variances": {"noise": "unequal"},
    "Yes or no": {"family": "binomial"},
}


def _field(name: str, width: int = 150) -> dict[str, Any]:
    return {"key": f"simulate-{name}", "persist_state": "session", "width": width}


def form() -> None:
    settings: dict[str, Any] = {}
    top, bottom = st.container(horizontal=True), st.container(horizontal=True)
    design = top.selectbox(
        "Variables", _DESIGNS, format_func=_DESIGNS.__getitem__, **_field("design", 316)
    )
    if design != _LOADED:
        n = top.number_input("Samples, n", limits.MIN_SAMPLES, value=100, step=10, **_field("n"))
        p = top.number_input("Variables, p", 1, value=200, step=100, **_field("p"))
        settings |= {"n": n, "p": p}
    if design not in (_LOADED, "independent"):
        usual = round(DESIGNS[design].correlation, 2)
        settings["correlation"] = top.number_input(
            "Correlation", 0.0, 0.99, usual, 0.05, **_field(f"correlation-{design}")
        )
    settings |= _RESPONSES[bottom.selectbox("Response", _RESPONSES, **_field("response", 316))]
    settings["active"] = bottom.number_input(
        "True effects", 0, value=3, help="How many variables truly matter.", **_field("active")
    )
    settings["snr"] = bottom.number_input(
        "Signal to noise",
        0.0,
        value=4.0,
        step=1.0,
        format="%g",
        help="The variance of the signal over that of the noise. For a yes/no response, the "
        "variance of the log odds.",
        **_field("snr"),
    )
    settings["rng"] = bottom.number_input(
        "Seed", 0, value=1, help="Another seed draws another data set.", **_field("seed")
    )
    if st.button("Simulate", type="primary"):
        if design == _LOADED:
            title = _ON + state.loaded().title.removeprefix(_ON)
            base = state.loaded().origin
            origin = base and Origin("simulation", settings, base)
            loading.begin(compute.simulation(state.data(), **settings), title, origin)
        else:
            origin = Origin("simulation", {"design": design, **settings})
            loading.begin(compute.simulation(design, **settings), f"Simulation ({design})", origin)
        st.rerun()
