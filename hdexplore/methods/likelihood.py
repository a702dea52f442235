"""What the methods need of a response that is not fitted by least squares."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import entr, expit, logit

from hdexplore.arrays import Floats
from hdexplore.methods.tails import binary_score_p
from hdexplore.solvers.newton import fit_logistic

RIDGE = 0.1  # Keeps separated classes finite: a normal prior with standard deviation 3.


@dataclass(frozen=True, eq=False)
class Expansion(ABC):
    """A log likelihood near a linear predictor. Its slope is `residual`, and its curvature -M."""

    residual: Floats
    weights: Floats
    """The variance of each residual."""

    @property
    @abstractmethod
    def predictor(self) -> Floats: ...

    @property
    @abstractmethod
    def deviance(self) -> float: ...

    @abstractmethod
    def weigh(self, rows: Floats) -> Floats:
        """M times each row."""

    @abstractmethod
    def information(self, rows: Floats) -> Floats:
        """z'Mz for each row z, which is the variance of its score."""

    @abstractmethod
    def score_p(self, z: Floats, factor: Floats, normal: Floats) -> Floats:
        """Better p-values than the `normal` ones, for scores with `factor` times that variance."""


class Likelihood(ABC):
    """The law of the response, given a linear predictor."""

    loss: ClassVar[str]
    attenuation: ClassVar[float]
    """Leaving out a part of the predictor of variance v divides the rest by √(1 + this · v)."""
    infinite: ClassVar[str]
    """What the variables do to the response if the likelihood has no maximum."""

    @property
    @abstractmethod
    def strata(self) -> Floats:
        """A number for each sample, over which folds and halves are spread evenly."""

    @property
    @abstractmethod
    def null_loss(self) -> float:
        """The mean deviance of a constant predictor."""

    @abstractmethod
    def mean(self, predictor: Floats) -> Floats:
        """The predictor on the scale on which it is reported."""

    @abstractmethod
    def at(self, predictor: Floats) -> Expansion: ...

    @abstractmethod
    def fit(self, rows: Floats, penalty: float = RIDGE) -> tuple[Floats, Expansion]:
        """Lightly ridged maximum likelihood. The first row is the intercept."""


@dataclass(frozen=True, eq=False)
class Logistic(Likelihood):
    """Independent 0/1 values, with the predictor as their log odds."""

    y: Floats
    loss = "binomial deviance"
    attenuation = 0.346  # Zeger, Liang and Albert (1988)
    infinite = "separate the two classes"

    @property
    def strata(self) -> Floats:
        return self.y

    @property
    def null_loss(self) -> float:
        share = self.y.mean()
        return float(2 * (entr(share) + entr(1 - share)))

    def mean(self, predictor: Floats) -> Floats:
        return np.asarray(expit(predictor))

    def fit(self, rows: Floats, penalty: float = RIDGE) -> tuple[Floats, Expansion]:
        coef, _ = fit_logistic(rows, self.y, penalty)
        return coef, self.at(coef @ rows)

    def at(self, predictor: Floats) -> "Chances":
        mean = np.minimum(np.maximum(expit(predictor), 1e-10), 1 - 1e-10)
        return Chances(self.y - mean, mean * (1 - mean), mean)


@dataclass(frozen=True, eq=False)
class Chances(Expansion):
    """A logistic likelihood, whose M is diagonal."""

    mean: Floats

    @property
    def predictor(self) -> Floats:
        return np.asarray(logit(self.mean))

    @property
    def deviance(self) -> float:
        return float(-2 * np.log1p(-abs(self.residual)).sum())

    def weigh(self, rows: Floats) -> Floats:
        return rows * self.weights

    def information(self, rows: Floats) -> Floats:
        return np.square(rows) @ self.weights

    def score_p(self, z: Floats, factor: Floats, normal: Floats) -> Floats:
        return binary_score_p(z @ self.residual / np.sqrt(factor), z, self.mean, normal)
