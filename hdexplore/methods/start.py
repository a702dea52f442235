"""What every method of inference starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.dataset import Dataset
from hdexplore.errors import DataError
from hdexplore.methods.cross_validation import Folds
from hdexplore.methods.model import Model
from hdexplore.methods.pilot import Pilot, choose_pilot

MOST_DRAWS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Start:
    """The Lasso on the distinct columns of a data set, and a seed for whatever is drawn later."""

    data: Dataset
    lam: float
    lam_given: bool
    pilot: Pilot
    folds: Folds
    seed: int

    @classmethod
    def of(cls, data: Dataset, lam: float | None, rng: Seed) -> "Start":
        chosen, pilot, folds = choose_pilot(Model.of(data, distinct=True), lam, rng)
        seed = int(np.random.default_rng(rng).integers(1 << 62))
        return cls(data, chosen, lam is not None, pilot, folds, seed)

    @property
    def model(self) -> Model:
        return self.pilot.model


class GroupTester(Protocol):
    def p_values(self, groups: Sequence[Ints], /) -> Floats:
        """For each group of distinct columns, in any order, a test that none has an effect."""


def checked_draws(draws: int | None, default: int, least: int, most: int = MOST_DRAWS) -> int:
    """The user's number of draws or splits."""
    if draws is None:
        return default
    if not isinstance(draws, int | np.integer) or not least <= draws <= most:
        raise DataError(f"draws must be a whole number from {least:,} to {most:,}, not {draws!r}.")
    return int(draws)
