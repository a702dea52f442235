"""The controls of a simulated scenario, for the pages that repeat one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from hdexplore import limits
from hdexplore.charts.study_answers import SETTING_TITLES
from hdexplore.data import DESIGNS, Dataset
from hdexplore.errors import DataError
from hdexplore.experiments.settings import MOST_SEED, OWN, Scenario
from hdexplore.ui import state
from hdexplore.ui.sources.simulation import DESIGN_TITLES, LOADED, RESPONSES

_MOST_CORRELATION = 0.99
_NARROW, _WIDE = 124, 236
_FIRST = {
    "response": next(iter(RESPONSES)),
    "block_size": 10,
    "cases": 0.5,
    "censored": 0.3,
    "rng": 0,
} | {f"correlation-{name}": round(design.correlation, 2) for name, design in DESIGNS.items()}


@dataclass(frozen=True)
class Form:
    """The widgets of one `page`, which keep their values for the session, starting from `first`."""

    page: str
    first: Mapping[str, Any]

    def field(self, name: str, first: Any = None) -> dict[str, Any]:
        """The arguments that tie a widget to its value."""
        key = f"{self.page}-{name}"
        st.session_state.setdefault(key, {**_FIRST, **self.first}.get(name, first))
        return {"key": key, "persist_state": "session"}

    def value(self, name: str) -> Any:
        return st.session_state[self.field(name)["key"]]

    def put(self, **values: Any) -> None:
        """Set widgets that have not been drawn yet."""
        st.session_state.update({f"{self.page}-{name}": value for name, value in values.items()})

    @property
    def design(self) -> Dataset | None:
        """The loaded data, if they are chosen to lend their variables."""
        return state.data() if self.value("design") == LOADED else None

    def scenario(self, *, fixed: Collection[str] = (), with_n: bool = True) -> dict[str, Any]:
        """Draw the controls and return the fields of a `Scenario`. `fixed` ones cannot be moved."""

        def number(key: str, least: float, name: str = "", first: Any = None, **more: Any) -> Any:
            more |= self.field(name or key, first)
            title = SETTING_TITLES[key]
            return st.number_input(title, least, disabled=key in fixed, width=_NARROW, **more)

        title = DESIGN_TITLES | {"blocks": "In blocks"}
        design = st.selectbox(
            "Variables", title, format_func=title.__getitem__, width=_WIDE, **self.field("design")
        )
        values: dict[str, Any] = {"design": design, "n": None, "p": None}
        if design == LOADED:
            values["design"] = OWN
            if with_n:
                own_n = state.data_key("n"), state.data().n
                values["n"] = number("n", limits.MIN_SAMPLES, *own_n, step=10)
        else:
            if with_n:
                values["n"] = number("n", limits.MIN_SAMPLES, step=10)
            values["p"] = number("p", 1, step=100)
        if design not in (LOADED, "independent"):
            values["correlation"] = st.slider(
                "Correlation",
                0.0,
                _MOST_CORRELATION,
                step=0.01,
                disabled="correlation" in fixed,
                width=_WIDE,
                **self.field(f"correlation-{design}"),
            )
        response = st.selectbox(
            "Response", RESPONSES, disabled="noise" in fixed, width=_WIDE, **self.field("response")
        )
        values |= RESPONSES[next(iter(RESPONSES)) if "noise" in fixed else response]
        values["active"] = number("active", 0)
        values["snr"] = number("snr", 0.0, step=0.5, format="%g")
        return values

    def details(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Draw the controls that belong under Settings, given the `values` of the others."""
        more: dict[str, Any] = {}
        if values["design"] in ("blocks", "genotypes"):
            more["block_size"] = st.number_input("Block size", 1, **self.field("block_size"))
        if values.get("family") == "binomial":
            more["cases"] = st.number_input(
                "Share of cases", 0.0, 1.0, step=0.05, **self.field("cases")
            )
        elif values.get("family") == "cox":
            more["censored"] = st.number_input(
                "Share censored", 0.0, 1.0, step=0.05, **self.field("censored")
            )
        more["rng"] = st.number_input(
            "Seed", 0, MOST_SEED, help="Another seed draws other data.", **self.field("rng")
        )
        return more

    def restore(self, scenario: Scenario, **others: Any) -> None:
        """Set the controls to a scenario from a link, and some other widgets with them."""
        own = scenario.design == OWN
        if not isinstance(scenario.active, int):
            raise DataError("The dashboard takes the number of true effects, and not their names.")
        if (scenario.correlation or 0) > _MOST_CORRELATION:
            raise DataError(f"The dashboard offers correlations up to {_MOST_CORRELATION}.")
        if scenario.family != "gaussian" and scenario.noise != "gaussian":
            raise DataError("Only a numeric response has an error term.")
        response = {"noise": scenario.noise, "family": scenario.family}.items()
        values = {
            key: getattr(scenario, key)
            for key in ("active", "snr", "block_size", "cases", "censored")
        }
        values["response"] = [k for k, some in RESPONSES.items() if some.items() <= response][-1]
        if own:
            values |= {"design": LOADED, state.data_key("n"): scenario.n or state.data().n}
        else:
            usual, given = DESIGNS[scenario.design].correlation, scenario.correlation
            values |= {"design": scenario.design, "n": scenario.n, "p": scenario.p}
            values[f"correlation-{scenario.design}"] = usual if given is None else given
        self.put(**values, **others)
