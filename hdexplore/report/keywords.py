"""What settings.json may hold.

A file of format 1 has to open in every later release, so nothing here follows the library's
signatures or defaults by itself. The tables may gain keywords, as every release refuses those that
it does not know. None may be dropped or change its meaning: that takes a new format, and a function
that turns the old one into it.
"""

from collections.abc import Mapping
from typing import Any

Kinds = tuple[type, ...]
_NONE: Kinds = (type(None),)
_TEXT: Kinds = (str,)
_FLAG: Kinds = (bool,)
_WHOLE: Kinds = (int,)
_NUMBER: Kinds = (int, float)
_NAMES: Kinds = (list,)
_SECTION: Kinds = (dict,)

DATA = {"digest": _TEXT, "samples": _WHOLE, "variables": _WHOLE, "origin": _SECTION + _NONE}
KEYWORDS: dict[str, dict[str, Kinds]] = {
    "intervals": {
        "variables": _NAMES + _NONE,
        "level": _NUMBER,
        "method": _TEXT,
        "adjustment": _TEXT + _NONE,
        "simultaneous": _FLAG,
        "lam": _NUMBER + _NONE,
        "lam_nodewise": _NUMBER + _NONE,
        "noise": _TEXT + _NONE,
        "draws": _WHOLE + _NONE,
        "multipliers": _TEXT + _NONE,
        "mu": _NUMBER + _NONE,
        "lam_ridge": _NUMBER + _NONE,
        "rng": _WHOLE,
    },
    "hierarchy": {
        "method": _TEXT,
        "tree": _TEXT + _NAMES + _SECTION,
        "rule": _TEXT + _NONE,
        "shaffer": _FLAG,
        "lam": _NUMBER + _NONE,
        "draws": _WHOLE + _NONE,
        "rng": _WHOLE,
    },
    "path": {"estimator": _TEXT},
    "group": {
        "variables": _NAMES,
        "statistic": _TEXT,
        "lam": _NUMBER + _NONE,
        "draws": _WHOLE + _NONE,
        "rng": _WHOLE,
    },
    "stability": {
        "method": _TEXT,
        "bound": _TEXT,
        "expected_false": _NUMBER,
        "threshold": _NUMBER,
        "pairs": _WHOLE,
        "rng": _WHOLE,
    },
    "post_selection": {
        "method": _TEXT,
        "lam": _NUMBER + _NONE,
        "sigma": _NUMBER + _NONE,
        "fraction": _NUMBER + _NONE,
        "rng": _WHOLE,
    },
    "model_set": {
        "method": _TEXT,
        "max_size": _WHOLE,
        "terms": _NAMES,
        "candidates": _WHOLE + _NONE,
        "rng": _WHOLE,
    },
    "residuals": {"method": _TEXT, "group": _NAMES, "draws": _WHOLE + _NONE, "rng": _WHOLE},
    "missing": {"columns": _NAMES, "rng": _WHOLE},
    "design": {"support": _NAMES, "truth": _FLAG, "rng": _WHOLE},
    "network": {
        "nodes": _TEXT + _WHOLE + _NAMES,
        "model": _TEXT,
        "method": _TEXT,
        "adjustment": _TEXT,
    },
}
FILE = {
    "format": _WHOLE,
    "hdexplore": _TEXT,
    "data": _SECTION,
    "alpha": _NUMBER,
    **dict.fromkeys(KEYWORDS, _SECTION),
    "responses": _NAMES,
    "overall": _FLAG,
}

# Always written out, so that a later change of a default cannot change what a file means.
DEFAULTS: dict[str, dict[str, Any]] = {
    "intervals": {"method": "default", "level": 0.95, "simultaneous": False, "rng": 0},
    "hierarchy": {"method": "default", "tree": "average", "shaffer": True, "rng": 0},
    "path": {"estimator": "lasso"},
    "group": {"variables": [], "statistic": "default", "rng": 0},
}
# A further method is run only if the file has its section.
FURTHER_DEFAULTS: dict[str, dict[str, Any]] = {
    "stability": {
        "method": "default",
        "bound": "meinshausen-buhlmann",
        "expected_false": 1.0,
        "threshold": 0.75,
        "pairs": 50,
        "rng": 0,
    },
    "post_selection": {"method": "split", "rng": 0},
    "model_set": {"method": "default", "max_size": 5, "terms": [], "rng": 0},
    "residuals": {"method": "default", "group": [], "rng": 0},
    "missing": {"columns": [], "rng": 0},
    "design": {"support": [], "truth": False, "rng": 0},
    "network": {
        "nodes": "findings",
        "model": "automatic",
        "method": "default",
        "adjustment": "holm",
    },
}


def completed(section: str, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """With the defaults for what is left out, and without what is left to the method."""
    given = {key: value for key, value in keywords.items() if value is not None}
    return (DEFAULTS | FURTHER_DEFAULTS)[section] | given
