"""The data set of each repeat, which follows from the seed and the repeat's number alone."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdexplore import limits
from hdexplore.arrays import Floats
from hdexplore.data.dataset import Dataset
from hdexplore.data.origin import Origin
from hdexplore.data.simulation import simulate
from hdexplore.errors import DataError
from hdexplore.experiments.factor_model import FactorModel
from hdexplore.experiments.settings import MOST_SEED, OWN, Scenario

_VARIABLES, _RESPONSE = 0, 1


class Draws:
    """Simulates repeats, on one X for each scenario unless `new_x`. `own` is a user's data set.

    Scenarios share their seeds, so those of a sweep differ by the setting and little by chance.
    """

    def __init__(self, own: Dataset | None, rng: int, *, new_x: bool) -> None:
        self.own, self._rng, self._new_x = own, rng, new_x
        self._kept: dict[Hashable, Dataset] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A worker makes X again sooner than it would receive it."""
        return self.__dict__ | {"_kept": {}}

    def check(self, scenario: Scenario) -> None:
        """Refuse a scenario that these data cannot serve."""
        if (scenario.design == OWN) != (self.own is not None):
            raise DataError("Give a data set as the design, or the name of a simulated one.")
        if self.own and not self._is_whole(scenario):
            limits.check_shape(max(scenario.n or 0, self.own.n), self.own.p)

    def data(self, scenario: Scenario, repeat: int) -> Dataset:
        if self._new_x:
            base = self._variables(scenario, repeat)
        else:
            key = tuple(scenario.of_variables.values())
            base = self._kept.get(key) or self._kept.setdefault(key, self._variables(scenario, 0))
        return simulate(design=base, **self._response(scenario, repeat))

    def origin(self, scenario: Scenario, repeat: int, own: Origin | None) -> Origin | None:
        """The calls of `simulate` that give `data`, if there are such, from those of `own`."""
        if self.own is None:
            base: Origin | None = Origin("simulation", self._design(scenario, repeat))
        else:
            base = own if self._is_whole(scenario) else None
        return base and Origin("simulation", self._response(scenario, repeat), base)

    def _seed(self, purpose: int, repeat: int) -> int:
        return int(np.random.default_rng([self._rng, purpose, repeat]).integers(MOST_SEED))

    def _response(self, scenario: Scenario, repeat: int) -> dict[str, Any]:
        return scenario.of_response | {"rng": self._seed(_RESPONSE, repeat)}

    def _design(self, scenario: Scenario, repeat: int) -> dict[str, Any]:
        seed = self._seed(_VARIABLES, repeat if self._new_x else 0)
        return scenario.of_variables | {"active": 0, "rng": seed}

    def _is_whole(self, scenario: Scenario) -> bool:
        return self.own is not None and scenario.n in (None, self.own.n)

    def _variables(self, scenario: Scenario, repeat: int) -> Dataset:
        if self.own is None:
            return simulate(**self._design(scenario, repeat))
        if self._is_whole(scenario):
            return self.own
        rng = np.random.default_rng(self._seed(_VARIABLES, repeat))
        return self._resized(self.own, scenario.n or 0, rng)

    def _resized(self, own: Dataset, n: int, rng: np.random.Generator) -> Dataset:
        """Some of the user's rows, group by group, or all of them and independent new ones."""
        units = np.arange(own.n) if own.groups is None else own.groups
        if n < own.n:
            rows = np.sort(np.argsort(rng.permutation(units.max() + 1)[units], kind="stable")[:n])
            values, units = _complete(own)[rows], units[rows]
        else:
            values = np.vstack([_complete(own), self._model.draw(n - own.n, rng)])
            units = np.append(units, units.max() + 1 + np.arange(n - own.n))
        return Dataset.from_arrays(
            values[:, : own.p],
            rng.standard_normal(n),
            pd.DataFrame(values[:, own.p :], columns=own.covariates.columns),
            own.names,
            groups=own.groups is not None and units,
        )

    @cached_property
    def _model(self) -> FactorModel:
        assert self.own is not None
        return FactorModel.of(_complete(self.own))


def _complete(data: Dataset) -> Floats:
    """The variables with missing cells filled, and then the covariates."""
    design = data.design
    values = design.columns(slice(None)).T * design.scale + design.center
    return np.hstack([values, data.covariates.to_numpy(np.float64)])
