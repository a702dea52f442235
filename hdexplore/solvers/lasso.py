"""The Lasso engine: many problems at once, each along its own decreasing λ.

Problem b minimises  Σ_i w_bi loss(y_bi, a + c_i'γ + x_i'β) + λ Σ_j penalty_bj |β_j|,  where the
loss is half the squared error, or minus the logistic or Cox's log likelihood. A round solves a
stretch of λ for every problem on a small working set (`active_set`), checks all of them against
all columns in one matrix product, and adds the columns that are missing (`screening`).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Design
from hdexplore.errors import DataError
from hdexplore.solvers.active_set import solve_stretches
from hdexplore.solvers.cox import RiskSets
from hdexplore.solvers.lasso_state import Record, State, Task
from hdexplore.solvers.screening import quota, screen

_LANES = 8  # Rows are padded with zeros to whole vector registers.
_WORTH_A_THREAD = 400_000  # cells of working set to solve in a round
_NO_SETS = RiskSets(np.empty(0, np.int64), np.empty((3, 0), np.int64), False)


@dataclass(frozen=True)
class Problems:
    """Lasso problems on one design. Arrays have a row per problem, or one row for all."""

    targets: Floats
    lambdas: Floats
    covariates: Floats
    """(k, n): unpenalised in every problem, as is the intercept."""
    logistic: bool = False
    weights: Floats | None = None
    """Weights of the samples, by default 1/n. Samples of weight zero are held out."""
    penalties: Floats | None = None
    """Factors on each column's penalty, by default 1. Infinity leaves a column out."""
    excluded: Sequence[Ints] | None = None
    """For each problem, columns that it may not use."""
    likely: Ints | None = None
    """Columns that will probably be needed. They change the time, not the answer."""
    risk_sets: RiskSets | None = None
    """For Cox's loss. The targets are then the status, and the samples in use weigh the same."""

    def __len__(self) -> int:
        parts = (self.targets, self.lambdas, self.weights, self.penalties, self.excluded)
        return max(len(part) for part in parts if part is not None)

    def __getitem__(self, part: slice) -> "Problems":
        names = ("targets", "lambdas", "weights", "penalties", "excluded")
        rows = {name: getattr(self, name) for name in names}
        many = {name: row[part] for name, row in rows.items() if row is not None and len(row) > 1}
        return replace(self, **many)


@dataclass(frozen=True)
class Solutions:
    """Solutions by problem and λ. The non-zeros are stored as in a CSR matrix."""

    unpenalised: Floats
    """(problems, λ, 1 + k): the intercept and the covariates' coefficients."""
    sizes: Ints
    """(problems, λ): the number of non-zeros."""
    starts: Ints
    columns: Ints
    values: Floats
    train_loss: Floats
    """(problems, λ): the weighted mean squared error or deviance."""
    test_loss: Floats
    """(problems, λ): the squared error or deviance, summed over the samples held out."""
    predictor: Floats
    """(problems, n): the linear predictor at the last λ."""

    def nonzero(self, problem: int, level: int = -1) -> tuple[Ints, Floats]:
        """The columns in a solution, in no set order, and their coefficients."""
        start = self.starts[problem, level]
        part = slice(start, start + self.sizes[problem, level])
        return self.columns[part], self.values[part]


def solve_lasso(
    design: Design, problems: Problems, *, enough: Callable[[Floats], bool] | None = None
) -> Solutions:
    """Solve the problems, with optimality conditions that hold to 1e-6 of λ or better.

    `enough` is shown the held-out losses at the λ that all problems have reached, and may end the
    paths there. The solutions then have fewer λ, and their `predictor` has no meaning.
    """
    # Batches depend on the shapes alone, so the answer does not depend on the number of threads.
    size = len(problems) if enough else int(np.clip((1 << 17) // design.n, 32, 128))
    batches = work.parallel_map(
        lambda part: _Batch(design, problems[part]).run(enough), work.slices(len(problems), size)
    )
    fields = [np.concatenate(parts) for parts in zip(*batches, strict=True)]
    unpenalised, sizes, *rest = fields
    return Solutions(unpenalised, sizes, np.cumsum(sizes).reshape(sizes.shape) - sizes, *rest)


class _Batch:
    """Problems that share their rounds, and the memory that the kernels work in."""

    def __init__(self, design: Design, problems: Problems) -> None:
        self.design = design
        n, p, count, free = design.n, design.p, len(problems), 1 + len(problems.covariates)
        width, levels = -(-n // _LANES) * _LANES, problems.lambdas.shape[1]

        def padded(rows: Floats, height: int) -> Floats:
            out = np.zeros((height, width))
            out[:, :n] = rows
            return out

        # A response far from zero would lose digits in its residuals.
        sets = problems.risk_sets
        self.shift = problems.targets.mean(axis=1, keepdims=True) * (
            not (problems.logistic or sets)
        )
        weights = np.full((1, n), 1 / n) if problems.weights is None else problems.weights
        ties = (
            sets.ties(np.vstack([weights, np.ones(n)])) if sets else np.empty((len(weights), 3, 0))
        )
        penalties = np.ones((1, p)) if problems.penalties is None else problems.penalties
        self.reciprocals = (1 / penalties).astype(np.float32)
        self.task = Task(
            pool=padded(np.vstack([np.ones(n), problems.covariates]), free),
            slot=np.concatenate([np.full(p, -1), np.arange(free)]),
            unpenalised=free,
            logistic=problems.logistic,
            targets=padded(problems.targets - self.shift, count),
            weights=padded(weights, len(weights)),
            penalties=np.array(penalties, np.float64, order="C"),
            lambdas=np.array(problems.lambdas, np.float64, order="C"),
            sets=sets or _NO_SETS,
            ties=ties,
        )
        self.fetched = free
        self.state = State(
            members=np.tile(p + np.arange(free), (count, 1)),
            size=np.full(count, free),
            active=np.zeros(count, np.int64),
            coef=np.zeros((count, free)),
            factor=np.empty((count, free, free)),
            curvature=np.empty((count, width)),
            risks=np.empty((count, 2, n if sets else 0)),
            level=np.zeros(count, np.int64),
            stride=np.ones(count, np.int64),
        )
        self.record = Record(
            active=np.zeros((count, levels), np.int64),
            members=np.empty((count, levels, free), np.int64),
            coef=np.empty((count, levels, free)),
            train_loss=np.empty((count, levels)),
            test_loss=np.empty((count, levels)),
            predictor=_aligned(count, width),
        )
        excluded = problems.excluded or [np.empty(0, np.int64)] * count
        self.excluded = np.concatenate(excluded).astype(np.int64)
        self.excluded_from = np.cumsum([0, *map(len, excluded)])
        if problems.likely is not None:
            self._admit(problems.likely, excluded)

    def _admit(self, likely: Ints, excluded: Sequence[Ints]) -> None:
        free, penalties = self.task.unpenalised, self.task.penalties
        self._reserve(free + len(likely))
        for b, barred in enumerate(excluded):
            allowed = np.isfinite(penalties[b % len(penalties)])
            allowed[barred] = False
            chosen = likely[allowed[likely]]
            self.state.members[b, free : free + len(chosen)] = chosen
            self.state.size[b] += len(chosen)

    def run(self, enough: Callable[[Floats], bool] | None) -> list[NDArray[Any]]:
        levels = self.task.lambdas.shape[1]
        level = self.state.level
        while len(pending := np.flatnonzero(level < levels)):
            work.report(float(level.sum()) / (levels * len(level)))
            self._round(pending)
            if enough and level.min() and enough(self.record.test_loss[:, : level.min()]):
                break
        return self._collect(int(level.min()))

    def _round(self, pending: Ints) -> None:
        strides = self.state.stride[pending]
        ends = strides.cumsum()
        rows = ends - strides
        self._fetch()
        directions = np.empty((ends[-1], self.design.n), np.float32)
        lengths = np.empty(ends[-1])

        def solve(part: slice) -> bool:
            arguments = (self.task, self.state, self.record, directions, lengths)
            return solve_stretches(pending[part], rows[part], *arguments)

        cells = int(self.state.size[pending] @ strides) * self.design.n
        pieces = min(cells // _WORTH_A_THREAD + 1, 2 * work.thread_count() - 1)
        parts = work.slices(len(pending), -(-len(pending) // pieces))
        if not all(work.parallel_map(solve, parts, quiet=True)):
            raise DataError(
                "The Lasso did not converge: at this λ the variables reproduce the response or "
                "each other almost exactly. Use a larger λ."
            )
        products = self.design.products(directions)
        quotas = quota(self.state.active[pending], strides + (self.task.lambdas.shape[1] > 1))
        self._reserve(int((self.state.size[pending] + quotas).max()))
        screen(
            pending, rows, self.task, self.state, products, lengths, self.design.n,
            self.reciprocals, self.excluded, self.excluded_from, quotas,
        )  # fmt: skip

    def _fetch(self) -> None:
        """Bring the columns that have newly joined a working set into the pool."""
        slot, pool = self.task.slot, self.task.pool
        members = self.state.members
        absent = members[slot[members] < 0]
        if len(absent) == 0:
            return
        wanted = np.zeros(self.design.p, np.bool_)
        wanted[absent] = True
        absent = np.flatnonzero(wanted)
        start, self.fetched = self.fetched, self.fetched + len(absent)
        if self.fetched > len(pool):
            larger = _aligned(min(4 * self.fetched, len(slot)), pool.shape[1])
            larger[:start] = pool[:start]
            self.task = self.task._replace(pool=larger)
        self.task.pool[start : self.fetched, : self.design.n] = self.design.columns(absent)
        slot[absent] = np.arange(start, self.fetched)

    def _reserve(self, size: int) -> None:
        """Make room for working sets of `size` members."""
        state, record = self.state, self.record
        if size <= state.members.shape[1]:
            return
        count, size = len(state.size), max(size * 3 // 2, 128)
        # Spare places name the intercept, which is always in the pool.
        members = np.full((count, size), self.design.p)
        members[:, : state.members.shape[1]] = state.members
        self.state = state._replace(members=members, coef=_grown(state.coef, (count, size)))
        # At most n columns are independent. A few more pass through as they replace others.
        rank = min(size, self.design.n + 8)
        if rank > state.factor.shape[1]:
            used = int(state.active.max())
            factor = _grown(state.factor[:, :used, :used], (count, rank, rank))
            self.state = self.state._replace(factor=factor)
            shape, used = (*record.active.shape, rank), int(record.active.max())
            self.record = record._replace(
                members=_grown(record.members[..., :used], shape),
                coef=_grown(record.coef[..., :used], shape),
            )

    def _collect(self, levels: int) -> list[NDArray[Any]]:
        """The fields of `Solutions`, less `starts`."""
        record, free = self.record, self.task.unpenalised
        counts = record.active[:, :levels]
        places = np.arange(free, counts.max())
        coef = record.coef[:, :levels, free : counts.max()]
        nonzero = (places < counts[..., None]) & (coef != 0)
        unpenalised = record.coef[:, :levels, :free].copy()
        unpenalised[..., 0] += self.shift
        return [
            unpenalised,
            nonzero.sum(axis=2),
            record.members[:, :levels, free : counts.max()][nonzero],
            coef[nonzero],
            record.train_loss[:, :levels],
            record.test_loss[:, :levels],
            record.predictor[:, : self.design.n] + self.shift,
        ]


def _grown(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    larger = np.zeros(shape, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger


def _aligned(height: int, width: int) -> Floats:
    """Zeros whose rows start on cache lines, which vector loads then never straddle."""
    cells = np.zeros(height * width + _LANES)
    start = -cells.ctypes.data // cells.itemsize % _LANES
    return cells[start : start + height * width].reshape(height, width)
