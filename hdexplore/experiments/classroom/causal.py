"""Regression slopes in three linear structural models with unit noise."""

from typing import NamedTuple

import numpy as np

from hdexplore.arrays import Floats, Seed
from hdexplore.experiments.classroom.outcome import Outcome, mean_of
from hdexplore.experiments.classroom.regression import least_squares

_REPEATS = 400
_PLAIN_DIGITS = str.maketrans("₁₂", "12")


class Model(NamedTuple):
    """Three variables, causes first, and the arrows between them. Only the x's are regressors."""

    names: tuple[str, str, str]
    arrows: tuple[tuple[int, int], ...]

    @property
    def response(self) -> int:
        return self.names.index("y")

    @property
    def regressors(self) -> list[int]:
        return [j for j, name in enumerate(self.names) if name.startswith("x")]

    def effects(self, strength: float) -> Floats:
        """The direct effect of each variable (column) on each other (row)."""
        matrix = np.zeros((3, 3))
        for cause, effect in self.arrows:
            matrix[effect, cause] = strength
        return matrix

    def mixing(self, strength: float) -> Floats:
        """The variables as sums of their noises."""
        return np.linalg.inv(np.eye(3) - self.effects(strength)).astype(np.float64)

    def slopes(self, strength: float) -> Floats:
        """What the regression of y on the x's estimates."""
        mixing = self.mixing(strength)
        x = mixing[self.regressors]
        return np.linalg.solve(x @ x.T, x @ mixing[self.response]).astype(np.float64)


MODELS = {
    "Chain": Model(("x₁", "x₂", "y"), ((0, 1), (1, 2))),
    "Hidden cause": Model(("h", "x", "y"), ((0, 1), (0, 2))),
    "Caused by y": Model(("x₁", "y", "x₂"), ((0, 1), (1, 2))),
}


def run(world: str, strength: float, n: int, rng: Seed = 0) -> Outcome:
    model = MODELS[world]
    values = np.random.default_rng(rng).standard_normal((_REPEATS, n, 3)) @ model.mixing(strength).T
    slopes = least_squares(values[..., model.regressors], values[..., model.response]).T
    names = [model.names[j] for j in model.regressors]
    truth = model.effects(strength)[model.response, model.regressors]
    checks = dict(zip(names, map(mean_of, slopes, model.slopes(strength)), strict=True))
    return Outcome(
        {name.translate(_PLAIN_DIGITS): check for name, check in checks.items()},
        _REPEATS,
        {"model": model, "names": names, "slopes": slopes, "truth": truth},
        world,
    )
