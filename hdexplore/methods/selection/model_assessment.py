"""Test every small model of some candidate variables. A model is a bit mask over them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np
from scipy.linalg import orth
from scipy.special import betainc, betaincinv, chdtrc, chdtri, stdtrit

from hdexplore import work
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.methods.likelihood import RIDGE
from hdexplore.methods.model import Model
from hdexplore.methods.noise import dots, freedom_along, sandwich_terms
from hdexplore.methods.selection.narrowing import unexplained
from hdexplore.solvers.all_subsets import least_squares_losses, logistic_losses
from hdexplore.solvers.newton import ridges

MOST_COLUMNS = 62
_SINGLE_SHARE = 0.8  # of α, for the test against one further column
_TAIL = 0.01  # the α at which handicaps are set
_MODELS_AT_ONCE = 1 << 17
_LOGISTIC_CELLS_AT_ONCE = 1 << 20


def count_models(candidates: int, max_size: int) -> int:
    return sum(comb(candidates, size) for size in range(max_size + 1))


@dataclass(frozen=True, eq=False)
class Assessment:
    """The tests of models made from the columns of `model`.

    Attributes:
        owner: The candidate, from 0, of each column.
        rivals: None to test against the model of all the candidates, which must then have been
            chosen without this y. Otherwise the number of columns that they were chosen from.
        best: With `rivals`, how many of the first candidates form the best model.
    """

    model: Model
    owner: Ints
    candidates: int
    rivals: int | None = None
    best: int = 0

    def passing(self, max_size: int, alpha: float) -> tuple[Ints, Floats, Flags]:
        """The models that pass, by size and then by fit; their losses; and which are minimal."""
        levels = list(_masks_by_size(self.candidates, max_size))
        masks = np.concatenate(levels)
        step = _LOGISTIC_CELLS_AT_ONCE // self.model.n if self.model.logistic else _MODELS_AT_ONCE
        parts = work.parallel_map(
            lambda part: self._judge(masks[part], alpha), work.slices(len(masks), step)
        )
        passes, loss = (np.concatenate(field) for field in zip(*parts, strict=True))
        minimal = _minimal(levels, passes)
        kept = np.flatnonzero(passes)
        kept = kept[np.lexsort((loss[kept], np.bitwise_count(masks[kept])))]
        return masks[kept], loss[kept], minimal[kept]

    def p_values(self, masks: Ints) -> Floats:
        """The largest α at which each model passes."""
        columns = self._column_masks(masks)
        size, (loss, improved) = np.bitwise_count(columns), self._losses(columns)
        p_values = np.isfinite(loss).astype(np.float64)
        for larger, added, tries in self._comparisons(loss, improved):
            extra, left = added[size], self._left(added)[size]
            if self.model.logistic:
                tail = chdtrc(extra, np.maximum(loss - larger, 0))
            else:
                tail = betainc(left / 2, extra / 2, np.minimum(larger / loss, 1))
            p_values = np.minimum(p_values, np.where((extra > 0) & (left > 0), tail * tries, 1))
        return np.asarray(p_values)

    def explained(self, loss: Floats) -> Floats:
        """The share of the variance, or deviance, that the covariates leave and a model takes."""
        return np.asarray(1 - loss / self._losses(np.zeros(1, np.int64))[0, 0])

    def _judge(self, masks: Ints, alpha: float) -> tuple[Flags, Floats]:
        columns = self._column_masks(masks)
        size, (loss, improved) = np.bitwise_count(columns), self._losses(columns, alpha)
        passes = np.isfinite(loss)
        for larger, added, tries in self._comparisons(loss, improved):
            critical = self._critical(added, alpha / tries)[size]
            if self.model.logistic:
                passes &= loss <= larger + critical
            else:
                passes &= larger >= np.where(passes, loss, 0) * critical
        return passes, loss

    def _critical(self, added: Floats, level: float) -> Floats:
        """By size, the largest drop in deviance that passes, or the least ratio of squares."""
        left = self._left(added)
        testable = (added > 0) & (left > 0)
        if self.model.logistic:
            return np.where(testable, chdtri(added, level), np.inf)
        return np.where(testable, betaincinv(left / 2, added / 2, level), 0)

    def _ceilings(self, alpha: float) -> Floats:
        """By size, the deviance above which a model's best further column decides nothing."""
        ceilings = np.full(self.model.p + 1, -np.inf if self.rivals is None else np.inf)
        for larger, count, _, tries in self._nested if alpha and self.rivals else ():
            critical = self._critical(np.full(len(ceilings), count), alpha / tries)
            ceilings = np.minimum(ceilings, larger + critical)
        return ceilings

    def _comparisons(
        self, loss: Floats, improved: Floats
    ) -> Iterator[tuple[Floats | float, Floats, float]]:
        """Each test's larger model: its loss, the columns it adds by size, and the tries for it.

        With `rivals`, Bonferroni's rule runs over every set of so many columns that could have
        been added, so the candidates may depend on y. The best model's own loss stands for its
        loss together with the tested one, which is no larger.
        """
        sizes = np.arange(self.model.p + 1.0)
        if self.rivals is None:
            yield self._whole[0], self._whole[1] - sizes, 1.0
            return
        yield improved, np.ones_like(sizes), self.rivals / _SINGLE_SHARE
        for larger, count, handicap, tries in self._nested:
            tempered: Floats | float = larger
            if not self.model.logistic:
                tempered = handicap * larger / (1 + (handicap - 1) * np.minimum(larger / loss, 1))
            yield tempered, np.full_like(sizes, count), tries

    def _left(self, added: Floats) -> Floats:
        """The larger model's residual degrees of freedom, by the size of the tested one."""
        return self.model.n - self.model.u - np.arange(len(added)) - added

    @cached_property
    def _whole(self) -> tuple[float, int]:
        """The loss and the rank of the model of all the candidates."""
        x, y = self._rows[:-1].T, self._rows[-1]
        coef, _, rank, _ = np.linalg.lstsq(x, y, rcond=1e-7)
        if self.model.logistic:
            return self._losses(np.array([(1 << self.model.p) - 1]))[0, 0], int(rank)
        return float(np.sum((y - x @ coef) ** 2) + self._floor), int(rank)

    @cached_property
    def _nested(self) -> list[tuple[float, int, float, float]]:
        """For each lead of the best model: its loss, columns, worst handicap and tries."""
        assert self.rivals
        columns, leads = self._column_masks((2 << np.arange(self.best)) - 1), []
        for last, loss in enumerate(self._losses(columns)[0]):
            if (count := int(columns[last]).bit_count()) > 1 and np.isfinite(loss):
                worst = self._handicaps[self.owner <= last].max(initial=1)
                tries = min(comb(self.rivals, count) * count * (count - 1), 10**250)
                leads.append((loss, count, worst, tries / (1 - _SINGLE_SHARE)))
        return leads

    @cached_property
    def _handicaps(self) -> Floats:
        """By how much each column's F statistic must exceed what normal errors would require.

        So far out in the tail, one outlier that carries a rare variant, or errors that grow with a
        column, would reject the true model. Beside the best model, each column gets the factor of
        its sandwich, and the t quantile of as many samples as carry it.
        """
        model, x, y = self.model, self._rows[:-1], self._rows[-1]
        if self.rivals is None or model.logistic:
            return np.ones(model.p)
        z, errors, fitted = np.empty((3, *x.shape))
        for j in range(model.p):
            others = x[(self.owner < self.best) & (np.arange(model.p) != j)].T
            both = np.column_stack([x[j], y])
            z[j], left = (both - others @ np.linalg.lstsq(others, both, rcond=1e-7)[0]).T
            fitted[j] = z[j] * (z[j] @ left) / (z[j] @ z[j] + 1e-300)
            errors[j] = left - fitted[j]
        variance = (dots(errors, errors) + self._floor) / model.n
        leverage = np.square(orth(x[self.owner < self.best].T, rcond=1e-7)).sum(axis=1)
        leverage = leverage + np.square(z) / (dots(z, z)[:, None] + 1e-300)
        # Leave-one-out errors, as the samples that weigh most are also the best fitted.
        errors /= np.maximum(1 - leverage, 0.5)
        terms, level = sandwich_terms(model, z, errors, fitted, variance), _TAIL / self.rivals
        spare = model.n - model.u
        thin = stdtrit(freedom_along(model, z, spare), level) / stdtrit(spare, level)
        return np.asarray(np.maximum(dots(terms, terms), 1) * thin**2)

    @cached_property
    def _rows(self) -> Floats:
        model = self.model
        x = unexplained(model, model.design.columns(slice(None)))
        x[x.var(axis=1) < 1e-12] = 0
        return np.vstack([x, unexplained(model, model.y - model.y.mean())])

    @cached_property
    def _gram(self) -> Floats:
        return self._rows @ self._rows.T

    @property
    def _floor(self) -> float:
        """Below this, a residual sum of squares is rounding error."""
        return float(1e-11 * self._gram[-1, -1]) + 1e-300

    def _losses(self, columns: Ints, alpha: float = 0) -> Floats:
        """Without and with the best further column, which is not needed after failing at α."""
        model = self.model
        if not model.logistic:
            return (
                np.maximum(least_squares_losses(self._gram, self._handicaps, columns), 0)
                + self._floor
            )
        rows = np.vstack([model.unpenalised, model.design.columns(slice(None))])
        y, ridge = np.array(model.y), ridges(len(rows), RIDGE)
        return logistic_losses(rows, y, ridge, model.u, columns, self._ceilings(alpha))

    def _column_masks(self, masks: Ints) -> Ints:
        if np.array_equal(self.owner, np.arange(self.candidates)):
            return masks
        columns = np.zeros_like(masks)
        for column, candidate in enumerate(self.owner.tolist()):
            columns |= (masks >> candidate & 1) << column
        return columns


def _masks_by_size(count: int, max_size: int) -> Iterator[Ints]:
    """The masks of each size, in increasing order."""
    masks = np.zeros(1, np.int64)
    yield masks
    for size in range(min(count, max_size)):
        masks = np.concatenate([masks[: comb(top, size)] | 1 << top for top in range(count)])
        yield masks


def _minimal(levels: list[Ints], passes: Flags) -> Flags:
    """Which models pass while none of their proper subsets does."""
    by_size = np.split(passes, np.cumsum([len(masks) for masks in levels])[:-1])
    covered, minimal = by_size[0], [by_size[0]]
    for size in range(1, len(levels)):
        masks, rest = levels[size], levels[size].copy()
        above = np.zeros(len(masks), np.bool_)
        for _ in range(size):
            lowest = rest & -rest
            rest ^= lowest
            above |= covered[np.searchsorted(levels[size - 1], masks ^ lowest)]
        minimal.append(by_size[size] & ~above)
        covered = by_size[size] | above
    return np.concatenate(minimal)
