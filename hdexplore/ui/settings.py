"""The settings of each analysis, kept as the keywords of its function in the library.

α and λ are not among them, as they hold for all analyses at once: see `state`.
"""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, cast

import streamlit as st

from hdexplore.charts.genome import FLANKS
from hdexplore.errors import DataError
from hdexplore.methods import catalogue
from hdexplore.methods.selection.confidence_set import LARGEST_SIZE
from hdexplore.report.further import FURTHER
from hdexplore.report.keywords import FURTHER_DEFAULTS

Keywords = dict[str, Any]

DEFAULTS: dict[str, Keywords] = {
    "path": {"estimator": "lasso"},  # estimator_path
    "intervals": {  # desparsified_lasso
        "level": 0.95,
        "method": "default",
        "adjustment": None,
        "simultaneous": False,
    },
    "hierarchy": {"method": "default", "tree": "average", "rule": None},  # hierarchical_test
    "group": {"variables": [], "statistic": "default"},  # group_test
    **{
        key: {name: value for name, value in usual.items() if name not in ("pairs", "rng")}
        for key, usual in FURTHER_DEFAULTS.items()
    },
    "report": {"further": []},  # the further methods that it includes
    # What the pages show. None leaves the choice to the page.
    "view": {"selection": "stability", "checks": "residuals"},
    "genome": {"locus": None, "flank": None, "variants": []},
    "many": {"responses": None, "overall": False},
}

LEVELS = (0.8, 0.9, 0.95, 0.99)
NODE_COUNTS = (10, 20, 50, 100, 200, 500)

_NAMING = (
    ("group", "variables"),
    ("model_set", "terms"),
    ("genome", "variants"),
    ("many", "responses"),
    *((key, name) for key, each in FURTHER.items() for name in each.naming),
)

OPTIONS: dict[tuple[str, str], tuple[Any, ...]] = {
    ("path", "estimator"): tuple(catalogue.ESTIMATORS),
    ("intervals", "level"): LEVELS,
    ("intervals", "method"): tuple(catalogue.INTERVAL_METHODS),
    ("intervals", "adjustment"): (None, *catalogue.ADJUSTMENTS),
    ("intervals", "simultaneous"): (False, True),
    ("hierarchy", "method"): tuple(catalogue.HIERARCHY_METHODS),
    ("hierarchy", "tree"): tuple(catalogue.TREES),
    ("hierarchy", "rule"): (None, *catalogue.RULES),
    ("group", "statistic"): tuple(catalogue.GROUP_STATISTICS),
    **{(key, "method"): tuple(each.methods) for key, each in FURTHER.items()},
    **{
        (key, name): tuple(values)
        for key, each in FURTHER.items()
        for name, values in each.choices.items()
    },
    ("stability", "expected_false"): (0.2, 0.5, 1.0, 2.0, 5.0),
    ("stability", "threshold"): (0.6, 0.7, 0.75, 0.8, 0.9),
    ("model_set", "max_size"): tuple(range(1, LARGEST_SIZE + 1)),
    ("design", "truth"): (False, True),
    ("network", "nodes"): ("findings", *NODE_COUNTS),
    ("view", "selection"): ("stability", "post_selection", "model_set"),
    ("view", "checks"): ("residuals", "missing", "design"),
    ("genome", "locus"): (None,),
    ("genome", "flank"): (None, *FLANKS),
    ("many", "responses"): (None,),
    ("many", "overall"): (False, True),
}
"""What the pages offer. None leaves the choice to the method, and names are offered too."""


def of(analysis: str) -> Keywords:
    """The visitor's keywords for one analysis. A change to them holds on every page."""
    if "settings" not in st.session_state:
        st.session_state.settings = deepcopy(DEFAULTS)
    return cast(Keywords, st.session_state.settings[analysis])


def export() -> dict[str, Keywords]:
    """A copy of all settings, made only of what JSON can hold."""
    return {analysis: deepcopy(of(analysis)) for analysis in DEFAULTS}


def restore(saved: Mapping[str, Any]) -> None:
    """Take on what `export` gave, or change nothing. What it leaves out returns to its default."""
    restored = deepcopy(DEFAULTS)
    for analysis, keywords in saved.items():
        if analysis not in DEFAULTS or not isinstance(keywords, Mapping):
            raise DataError(f"The dashboard has no settings called {analysis!r} of this form.")
        for name, value in keywords.items():
            if not _is_offered(analysis, name, value):
                raise DataError(f"The dashboard does not offer this {name} for {analysis}.")
            restored[analysis][name] = deepcopy(value)
    st.session_state.settings = restored


def has_sets() -> bool:
    """Whether the visitor's grouping is one of overlapping sets, which make no tree."""
    tree = of("hierarchy")["tree"]
    return isinstance(tree, dict) and any(isinstance(entry, list) for entry in tree.values())


def forget_names() -> None:
    """Drop the settings that name variables, for a change of data."""
    st.session_state.pop("own_tree", None)
    of("genome").update(locus=None, flank=None)
    for analysis, name in _NAMING:
        if isinstance(of(analysis)[name], list):
            of(analysis)[name] = deepcopy(DEFAULTS[analysis][name])
    if not isinstance(of("hierarchy")["tree"], str):
        of("hierarchy")["tree"] = DEFAULTS["hierarchy"]["tree"]


def _is_offered(analysis: str, name: str, value: object) -> bool:
    if (analysis, name) in _NAMING and isinstance(value, list):
        return _is_names(value)
    if (analysis, name) == ("genome", "locus") and isinstance(value, str):
        return True
    if (analysis, name) == ("report", "further"):
        return isinstance(value, list) and all(key in tuple(FURTHER) for key in value)
    if (analysis, name) == ("hierarchy", "tree") and isinstance(value, dict):
        return all(isinstance(entry, str) or _is_names(entry) for entry in value.values())
    return value in OPTIONS.get((analysis, name), ())


def _is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)
