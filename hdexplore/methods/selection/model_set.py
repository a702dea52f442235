"""A confidence set of models, and the summaries by which to read it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.wording import counted, listing
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.methods.selection.model_assessment import Assessment, count_models

_LARGEST_ROLE = 12

_SURE_SIZE = 3


@dataclass(frozen=True, eq=False, repr=False)
class ModelSet(Displayable):
    """The small models that the data do not reject at `alpha`.

    Attributes:
        candidates: The variables that the models are made from, each with `identical_to` and, for
            simulated data, whether it is `active`.
        complete: Whether every variable was a candidate, so that nothing had to be reduced.
        descriptive: Whether the level is void, as one F test's samples also chose the candidates.
        terms: Squares and products that the data suggest: `p_value`, and whether `accepted`.
        term_points: For each of those, the term and y, less their fits on its own variables.
    """

    data: Dataset
    alpha: float
    max_size: int
    method: str
    candidates: pd.DataFrame
    complete: bool
    descriptive: bool
    terms: pd.DataFrame
    term_points: dict[str, Floats]
    notes: tuple[str, ...]
    _data_order: Ints
    _assessment: Assessment
    _masks: Ints
    _losses: Floats
    _is_minimal: Flags

    def __repr__(self) -> str:
        roles = "".join(f"\n  each has {' or '.join(role)}" for role in self.roles)
        return (
            f"ModelSet: {self.count:,} of {counted(self.tested, 'model')} with up to "
            f"{counted(self.max_size, 'variable')} pass at α = {self.alpha:g}{roles}"
        )

    @property
    def level_size(self) -> int | None:
        """The level holds if at most this many variables matter. None if the set has no level.

        A search that chose the candidates can miss a larger true model among its many stand-ins.
        So a set in which every model is that large makes no promise.
        """
        if self.descriptive:
            return None
        if self.complete or self.method != "default" or self.max_size <= _SURE_SIZE:
            return self.max_size
        smallest = np.bitwise_count(self._masks[self._is_minimal]).min(initial=self.max_size)
        return _SURE_SIZE if self.count == 0 or smallest <= _SURE_SIZE else None

    @property
    def count(self) -> int:
        """The number of models in the set."""
        return len(self._masks)

    @property
    def tested(self) -> int:
        return count_models(len(self.candidates), self.max_size)

    @cached_property
    def models(self) -> tuple[tuple[str, ...], ...]:
        """The names in each model, in the data's order. Smaller models come first, then better."""
        return self._named(self._masks)

    @cached_property
    def minimal(self) -> pd.DataFrame:
        """The models from which nothing can be dropped.

        Each has `variables`, `size`, `p_value`, and the share that is `explained` of the variance
        or deviance beyond the covariates.
        """
        masks, assessment = self._masks[self._is_minimal], self._assessment
        columns = {
            "variables": pd.Series(self._named(masks), dtype=object),
            "size": np.bitwise_count(masks).astype(np.int64),
            "explained": assessment.explained(self._losses[self._is_minimal]),
            "p_value": assessment.p_values(masks),
        }
        return pd.DataFrame(columns)

    @property
    def sizes(self) -> "pd.Series[int]":
        """The number of models of each size."""
        counts = np.bincount(np.bitwise_count(self._masks), minlength=self.max_size + 1)
        return pd.Series(counts, name="models").rename_axis("size")

    @property
    def shares(self) -> "pd.Series[float]":
        """The share of the models that hold each candidate. It is no probability."""
        shares = np.diag(self._together) / (self.count or np.nan)
        return pd.Series(shares, self.candidates.index, name="share")

    @property
    def substitutes(self) -> pd.DataFrame:
        """Among the models without a row's variable, the share that hold a column's."""
        holding, names = np.diag(self._together), self.candidates.index
        without = np.where(holding < self.count, self.count - holding, np.nan)
        return pd.DataFrame((holding - self._together) / without[:, None], names, names)

    @property
    def needed(self) -> tuple[str, ...]:
        """The variables that are in every model."""
        return tuple(role[0] for role in self.roles if len(role) == 1)

    @cached_property
    def roles(self) -> tuple[tuple[str, ...], ...]:
        """Disjoint sets of variables that stand in for each other: every model has one of each.

        Each grows from a variable of the best minimal model. While some model avoids it, it takes
        in the variable of that model which is most like the first.
        """
        masks = self._masks[self._is_minimal]
        if len(masks) == 0:
            return ()
        order = np.argsort(self._losses[self._is_minimal], kind="stable")
        members, likeness = self._members(masks)[order], self._likeness()
        taken, roles = members[0].copy(), []
        for first in np.flatnonzero(members[0]):
            role = [first]
            while len(avoiding := members[~members[:, role].any(axis=1)]):
                free = avoiding[0] & ~taken
                if len(role) == _LARGEST_ROLE or not free.any():
                    break
                role.append(np.where(free, likeness[first], -1).argmax())
            else:
                taken[role] = True
                roles.append(tuple(self.candidates.index[np.array(role)]))
        return tuple(sorted(roles, key=len))

    def p_value(self, variables: Iterable[str]) -> float:
        """The p-value of the model of these candidates, of any size."""
        names = {variables} if isinstance(variables, str) else set(variables)
        if unknown := names.difference(self.candidates.index):
            raise DataError(f"Not among the candidates: {listing(sorted(map(str, unknown)))}.")
        mask = np.sum(1 << np.flatnonzero(self.candidates.index.isin(names)))
        return float(self._assessment.p_values(np.array([mask]))[0])

    @cached_property
    def _together(self) -> Floats:
        """How many models hold each two candidates."""
        counts = np.zeros((len(self.candidates),) * 2)
        for part in np.array_split(self._masks, self.count // 100_000 + 1):
            members = self._members(part).astype(np.float32)
            counts += members.T @ members
        return counts

    def _members(self, masks: Ints) -> Flags:
        octets = masks.astype("<i8").view(np.uint8).reshape(-1, 8)
        bits = np.unpackbits(octets, axis=1, count=len(self.candidates), bitorder="little")
        return bits.view(np.bool_)

    def _named(self, masks: Ints) -> tuple[tuple[str, ...], ...]:
        """`masks` are in order of size."""
        names, order = self.candidates.index, self._data_order
        ordered, sizes = names.to_numpy(object)[order], np.bitwise_count(masks)
        models: list[tuple[str, ...]] = []
        for size in np.unique(sizes).tolist():
            members = self._members(masks[sizes == size])[:, order]
            places = members.nonzero()[1].reshape(len(members), size).T
            models += zip(*ordered[places].tolist(), strict=True) if size else [()]
        return tuple(models)

    def _likeness(self) -> Floats:
        """The largest absolute correlation between the columns of each two candidates."""
        x, owner = self._assessment.model.design.columns(slice(None)), self._assessment.owner
        likeness = np.zeros((len(self.candidates),) * 2)
        np.maximum.at(likeness, (owner[:, None], owner), abs(x @ x.T))
        return likeness
