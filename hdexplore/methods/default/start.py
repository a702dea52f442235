"""What every method of inference starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

import numpy as np

from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.arguments import checked_count
from hdexplore.data.dataset import Dataset
from hdexplore.data.design import Memory
from hdexplore.methods.default.pilot import (
    Pilot,
    check_freedom,
    first_usable_pilot,
    validated_pilot,
)
from hdexplore.methods.default.selector import Selector
from hdexplore.methods.default.shortlist import Shortlist, screen
from hdexplore.methods.lasso.cross_validation import DEFAULT_FOLDS, Folds, draw_folds
from hdexplore.methods.model import Model, checked_lambda

MOST_DRAWS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Start:
    """The Lasso on the distinct columns of a data set, and a seed for whatever is drawn later."""

    data: Dataset
    lam: float
    lam_given: bool
    pilot: Pilot
    shortlist: Shortlist
    labels: Ints
    """Each sample's fold."""
    seed: int
    shared: Memory
    """What is the same for every method that starts from these data, folds and λ."""
    _memory: Memory = field(default_factory=Memory, init=False)

    @classmethod
    def of(cls, data: Dataset, lam: float | None, rng: Seed) -> "Start":
        model, given = Model.of(data, distinct=True), None if lam is None else checked_lambda(lam)
        labels = draw_folds(model, DEFAULT_FOLDS, rng)
        check_freedom(model)
        shared = data.memory("start", labels.tobytes()) if given is None else Memory()
        shortlist = Shortlist.everything(model)
        if model.genome:
            chosen, pilot, shortlist = screen(data, model, given)
        elif given is None:
            folds = shared.remember("folds", partial(Folds.of, model, labels))
            chosen, pilot = shared.remember("pilot", partial(validated_pilot, model, folds))
        else:
            chosen, pilot = first_usable_pilot(model, np.array([given]))
        seed = int(np.random.default_rng(rng).integers(1 << 62))
        return cls(data, chosen, lam is not None, pilot, shortlist, labels, seed, shared)

    @property
    def model(self) -> Model:
        return self.pilot.model

    @property
    def folds(self) -> Folds:
        """Those of the shortlist's model."""
        return self.shared.remember("folds", partial(Folds.of, self.shortlist.model, self.labels))

    @property
    def selector(self) -> Selector:
        make = partial(Selector, self.pilot, self.lam, self.shortlist)
        return self._memory.remember("selector", make)

    def reaching(self, groups: Sequence[Ints]) -> "Start":
        """The same with each group's strongest member on the shortlist, however weak it is."""
        if not self.model.genome:
            return self
        pull = abs(self.model.design.products(self.pilot.residual[None])[0])
        best = np.array([group[pull[group].argmax()] for group in groups], np.int64)
        shortlist = Shortlist.of(self.model, self.shortlist.columns, best)
        return replace(self, shortlist=shortlist, shared=Memory())


class GroupTester(Protocol):
    def p_values(self, groups: Sequence[Ints], /) -> Floats:
        """For each group of distinct columns, in any order, a test that none has an effect."""


def checked_draws(draws: int | None, default: int, least: int, most: int = MOST_DRAWS) -> int:
    """The user's number of draws or splits."""
    return default if draws is None else checked_count(draws, "draws", least, most)
