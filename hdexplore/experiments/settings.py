"""What a study simulates and how often, as plain values that are checked whatever their source."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from itertools import product
from math import prod
from typing import Any, get_args

import numpy as np

from hdexplore import limits
from hdexplore.data.arguments import checked_count
from hdexplore.data.preparing.response import Family
from hdexplore.data.random_designs import DESIGNS
from hdexplore.data.simulation import NOISES
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError
from hdexplore.experiments.registry import DEFAULT_METHODS, METHODS
from hdexplore.methods.model import checked_share

REPEATS = limits.Limit("HDEXPLORE_MAX_REPEATS", 100_000, "repeats")
MOST_VALUES = 25
MOST_SEED = 2**53 - 1  # The largest whole number that JavaScript keeps.

OWN = "own"
"""The design of a scenario that takes its variables from a data set."""


@dataclass(frozen=True)
class Scenario:
    """The settings of `simulate`. With the design `OWN`, an `n` of None is the data's own."""

    n: int | None = 100
    p: int | None = 400
    active: int | tuple[str, ...] = 3
    design: str = "toeplitz"
    correlation: float | None = None
    block_size: int = 10
    snr: float = 4.0
    noise: str = "gaussian"
    family: str = "gaussian"
    cases: float = 0.5
    censored: float = 0.3

    def __post_init__(self) -> None:
        for setting in fields(self):
            object.__setattr__(self, setting.name, plain(getattr(self, setting.name)))
        choice(self.design, "The design", (*DESIGNS, OWN))
        choice(self.noise, "The noise", NOISES)
        choice(self.family, "The family", get_args(Family))
        if self.design != OWN or self.n is not None:
            checked_count(self.n, "The number of samples n", limits.MIN_SAMPLES)
        if self.design != OWN:
            limits.check_shape(self.n or 0, checked_count(self.p, "The number of variables p", 1))
        elif self.p is not None or self.correlation is not None:
            raise DataError("Your own variables fix p and their correlation, so leave these out.")
        if not (isinstance(self.active, tuple) and all(type(v) is str for v in self.active)):
            checked_count(
                self.active, "The number of active variables", 0, self.p or limits.CELLS.value
            )
        checked_count(self.block_size, "block_size", 1, limits.CELLS.value)
        object.__setattr__(self, "snr", _number(self.snr, "snr", 1e6))
        object.__setattr__(self, "cases", _number(self.cases, "The share of cases", 1))
        object.__setattr__(self, "censored", _number(self.censored, "The censored share", 1))
        if self.correlation is not None:
            object.__setattr__(self, "correlation", _number(self.correlation, "correlation", 1))

    @property
    def effects(self) -> int:
        """The number of variables with an effect."""
        if self.snr == 0:
            return 0
        return self.active if isinstance(self.active, int) else len(set(self.active))

    @property
    def of_variables(self) -> dict[str, Any]:
        """The keywords of `simulate` that draw X."""
        keys = ("n", "p", "design", "correlation", "block_size")
        return {key: getattr(self, key) for key in keys}

    @property
    def of_response(self) -> dict[str, Any]:
        """Those that draw y, given X."""
        active = self.active if isinstance(self.active, int) else list(self.active)
        keys = ("snr", "noise", "family", "cases", "censored")
        return {"active": active} | {key: getattr(self, key) for key in keys}


SCENARIO_KEYS = tuple(setting.name for setting in fields(Scenario))


@dataclass(frozen=True)
class StudySettings:
    """All that decides a study's numbers, apart from a user's own X."""

    scenario: Scenario = field(default_factory=Scenario)
    methods: tuple[str, ...] = DEFAULT_METHODS
    repeats: int = 200
    vary: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    new_x: bool = False
    alpha: float = 0.05
    rng: int = 0

    def __post_init__(self) -> None:
        methods = (self.methods,) if isinstance(self.methods, str) else plain(self.methods)
        if not isinstance(methods, tuple) or not methods:
            raise DataError("Name at least one method.")
        for method in methods:
            choice(method, "A method", tuple(METHODS))
        object.__setattr__(self, "methods", tuple(dict.fromkeys(methods)))
        object.__setattr__(self, "repeats", checked_count(self.repeats, "The number of repeats", 1))
        object.__setattr__(self, "rng", checked_count(self.rng, "The seed rng", 0, MOST_SEED))
        object.__setattr__(self, "alpha", checked_share(self.alpha, "α"))
        object.__setattr__(self, "vary", _checked_sweep(self.scenario, self.vary))
        if not isinstance(self.new_x, bool):
            raise DataError("new_x must be true or false.")
        for method in (METHODS[key] for key in self.methods):
            if method.ignores_y and not self.new_x:
                raise DataError(
                    f"“{method.title}” looks at X alone, so it needs a new X for each repeat."
                )
        check_repeats(self.repeats * prod(map(len, self.vary.values())))
        designs = {tuple(cell.of_variables.values()) for cell in self.cells}
        if not self.new_x:
            cells = sum((n or 0) * (p or 0) for n, p, *_ in designs)
            limits.CELLS.check(cells, "Keeping an X for each step of this sweep")

    @property
    def cells(self) -> list[Scenario]:
        """A scenario for each combination of the varied settings."""
        changes = (dict(zip(self.vary, row, strict=True)) for row in product(*self.vary.values()))
        return [replace(self.scenario, **change) for change in changes]

    def to_json(self) -> dict[str, Any]:
        """As the keywords of `study`, in values that `json` can write."""
        return flat_json(self)

    @classmethod
    def from_json(cls, values: Any) -> "StudySettings":
        """The reverse of `to_json`, which raises `DataError` for anything else."""
        return cls(**split_json(values, cls))


def flat_json(settings: Any) -> dict[str, Any]:
    """The fields of some settings, with those of their `scenario` among them."""
    values = asdict(settings)
    return {key: _listed(value) for key, value in (values.pop("scenario") | values).items()}


def split_json(values: Any, kind: type) -> dict[str, Any]:
    """The fields of settings of this `kind`, from what `flat_json` gives."""
    if not isinstance(values, dict):
        raise DataError("The settings must be names with values.")
    own = {setting.name for setting in fields(kind)} - {"scenario"}
    if unknown := [str(key) for key in values if key not in own and key not in SCENARIO_KEYS]:
        raise DataError(f"There is no setting called {listing(unknown)}.")
    scenario = Scenario(**{key: values[key] for key in values if key not in own})
    return {"scenario": scenario} | {key: values[key] for key in values if key in own}


def _listed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _listed(inner) for key, inner in value.items()}
    return [_listed(inner) for inner in value] if isinstance(value, tuple) else value


def _checked_sweep(scenario: Scenario, vary: object) -> dict[str, tuple[Any, ...]]:
    if not isinstance(vary, Mapping) or len(vary) > 2:
        raise DataError('Vary one setting or two, as in vary={"n": [50, 100, 200]}.')
    checked = {}
    for key, given in vary.items():
        choice(key, "The setting to vary", SCENARIO_KEYS)
        values = plain(given)
        if not isinstance(values, tuple) or not 1 <= len(values) <= MOST_VALUES:
            raise DataError(f"Give a list of 1 to {MOST_VALUES} values of {key}.")
        if any(value is None or isinstance(value, tuple) for value in values):
            raise DataError(f"Each value of {key} must be one number or one word.")
        values = (getattr(replace(scenario, **{key: value}), key) for value in values)
        checked[key] = tuple(dict.fromkeys(values))
    if "correlation" in checked and "design" not in checked and scenario.design == "independent":
        raise DataError("Independent variables have no correlation to vary. Use another design.")
    return checked


def check_repeats(total: int) -> None:
    if total > REPEATS.value:
        raise DataError(
            f"This takes {total:,} repeats in all, which is past the limit of {REPEATS}. Use fewer."
        )


def plain(value: Any) -> Any:
    """With NumPy's numbers as Python's, and any sequence as a tuple."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return tuple(map(plain, value))
    return value


def choice(value: object, name: str, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise DataError(
            f"{name} cannot be {short(repr(value))}. The choices are {listing(choices, 40)}."
        )


def _number(value: Any, name: str, below: float) -> float:
    if type(value) not in (int, float) or not 0 <= value < below:
        raise DataError(
            f"{name} must be at least 0 and below {below:,.0f}, not {short(repr(value))}."
        )
    return float(value)


def parse_values(setting: str, text: str) -> list[int | float | str]:
    """The steps of a sweep as someone types them, such as "50, 100, 200"."""
    words = re.findall(r"[^\s,;]+", text)
    if not words:
        raise DataError(f"Give the values of {setting} to try, with commas between them.")
    return [_parsed(word) for word in words]


def _parsed(word: str) -> int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(word)
    return word
