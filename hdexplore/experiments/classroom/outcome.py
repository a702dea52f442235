"""What an experiment gives back: simulated values, each beside what theory says."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hdexplore.arrays import Flags, Floats

Theory = Literal["exact", "limit", "bound"]


@dataclass(frozen=True)
class Check:
    """A simulated value with its Monte Carlo error.

    Attributes:
        exact: What theory says, or None if it has no formula.
        theory: Whether that is the value itself, its limit in large samples or an upper bound.
        share: Whether the value is a probability.
    """

    simulated: float
    error: float
    exact: float | None
    theory: Theory = "exact"
    share: bool = False


def mean_of(
    draws: Floats, exact: ArrayLike | None, theory: Theory = "exact", *, share: bool = False
) -> Check:
    """The mean of one value from each independent study."""
    error = draws.std(ddof=1) / np.sqrt(len(draws))
    return Check(float(draws.mean()), float(error), _number(exact), theory, share)


def share_of(events: Flags, exact: ArrayLike | None, theory: Theory = "exact") -> Check:
    """The share of studies with an event. The error is Agresti and Coull's, which is never 0."""
    count = len(events) + 4
    middle = (events.sum() + 2) / count
    error = np.sqrt(middle * (1 - middle) / count)
    return Check(float(events.mean()), float(error), _number(exact), theory, share=True)


def _number(value: ArrayLike | None) -> float | None:
    return None if value is None else float(np.asarray(value).item())


class Sweep(NamedTuple):
    """A formula along `x`, and its simulation at the places `at`."""

    x: Floats
    exact: Floats
    at: Floats
    simulated: Floats


class Spread(NamedTuple):
    """The share of draws in each bin, and the share that their distribution puts there."""

    edges: Floats
    simulated: Floats
    exact: Floats | None


def spread(draws: Floats, edges: Floats, cdf: Callable[[Floats], Floats] | None = None) -> Spread:
    counts, _ = np.histogram(draws, edges)
    return Spread(edges, counts / draws.size, np.diff(cdf(edges)) if cdf else None)


class Ranges(NamedTuple):
    """The confidence intervals of successive studies."""

    low: Floats
    high: Floats
    truth: float

    @property
    def covers(self) -> Flags:
        return (self.low <= self.truth) & (self.truth <= self.high)


@dataclass(frozen=True, eq=False)
class Outcome:
    """One run of an experiment.

    Attributes:
        checks: Its main quantities.
        repeats: The number of simulated studies behind them.
        parts: Whatever else its pictures and its answer need, by name.
        case: Which kind of answer applies, where there are several.
    """

    checks: Mapping[str, Check]
    repeats: int
    parts: Mapping[str, Any] = field(repr=False)
    case: str = ""
