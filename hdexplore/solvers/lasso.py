"""The Lasso engine: many problems at once, each along its own decreasing λ.

Problem b minimises  Σ_i w_bi loss(y_bi, a + c_i'γ + x_i'β) + λ Σ_j penalty_bj |β_j|,  where the
loss is half the squared error, or minus the logistic or Cox's log likelihood. A round solves a
stretch of λ for every problem on a small working set (`active_set`), checks all of them against
all columns in one matrix product, and adds the columns that are missing (`screening`). Once
the working sets are much of the design they take all of it, and need no check. Long work on a tall
design goes on with the columns' products in the place of the samples (`gram`).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles
from hdexplore.data.copying import copy_into, in_blocks
from hdexplore.data.design import Design, Memory
from hdexplore.errors import DataError
from hdexplore.solvers import interpolation
from hdexplore.solvers.active_set import solve_stretches
from hdexplore.solvers.cox import RiskSets
from hdexplore.solvers.gram import Gram, pays
from hdexplore.solvers.lasso_state import Record, Scratch, State, Task, aligned_zeros
from hdexplore.solvers.screening import MAX_STRIDE, enlist, quota, screen

_WORTH_A_THREAD = 400_000  # cells of working set to solve in a round
_BETWEEN_REPORTS = 20_000_000  # the same, for one problem
_FEW_COLUMNS = 128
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
    most: int | None = None
    """A path may end after a λ with more non-zeros than this. It is empty at the later λ."""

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
    size = len(problems) if enough else min(max((1 << 17) // design.n, 32), 128)
    shared = Memory()
    batches = work.parallel_map(
        lambda part: _Batch(design, problems[part], len(problems), shared).run(enough),
        work.slices(len(problems), size),
    )
    unpenalised, sizes, *rest = (np.concatenate(parts) for parts in zip(*batches, strict=True))
    return Solutions(unpenalised, sizes, sizes.cumsum().reshape(sizes.shape) - sizes, *rest)


class _Batch:
    """Problems that share their rounds, and the memory that the kernels work in.

    They are some of `total`, and have `shared` in common with the others.
    """

    def __init__(self, design: Design, problems: Problems, total: int, shared: Memory) -> None:
        self.design, self.problems = design, problems
        n, p, count, free = design.n, design.p, len(problems), 1 + len(problems.covariates)
        levels, sets = problems.lambdas.shape[1], problems.risk_sets
        pool, predictor = aligned_zeros(free, n), aligned_zeros(count, n)
        pool[0, :n], pool[1:, :n] = 1, problems.covariates
        width = pool.shape[1]

        def padded(rows: Floats, height: int) -> Floats:
            out = np.zeros((height, width))
            out[:, :n] = rows
            return out

        self.squares = not (problems.logistic or sets)
        # A response far from zero would lose digits in its residuals.
        self.shift = problems.targets.sum(axis=1, keepdims=True) * (self.squares / n)
        self.targets = padded(problems.targets - self.shift, count)
        self.weights = np.full((1, n), 1 / n) if problems.weights is None else problems.weights
        alike = len(self.weights) == 1 and (count > 1 or total == 1)
        self.sharers = total / count if alike else 1.0
        self.shared = shared if alike else Memory()
        ties = sets.ties(np.vstack([self.weights, np.ones(n)])) if sets else None
        penalties = np.ones((1, p)) if problems.penalties is None else problems.penalties
        self.reciprocals = (1 / penalties).astype(np.float32)
        self.task = Task(
            pool=pool,
            slot=np.maximum(np.arange(-p, free), -1),
            gram=False,
            n=n,
            unpenalised=free,
            logistic=problems.logistic,
            targets=self.targets,
            weights=padded(self.weights, len(self.weights)),
            penalties=np.array(penalties, np.float64, order="C"),
            lambdas=np.array(problems.lambdas, np.float64, order="C"),
            sets=sets or _NO_SETS,
            ties=np.empty((len(self.weights), 3, 0)) if ties is None else ties,
        )
        self.fetched, self.whole = free, False
        self.gram: Gram | None = None
        self.state = State(
            members=np.arange(p, p + free)[None].repeat(count, axis=0),
            size=np.full(count, free),
            active=np.zeros(count, np.int64),
            coef=np.zeros((count, free)),
            factor=np.empty((count, free, free)),
            curvature=np.empty((count, width)),
            wasted=np.zeros(count),
            risks=np.empty((count, 2, n if sets else 0)),
            level=np.zeros(count, np.int64),
            stride=np.ones(count, np.int64),
            solved=np.zeros(count, np.int64),
        )
        self.record = Record(
            active=np.zeros((count, levels), np.int64),
            members=np.empty((count, levels, free), np.int64),
            coef=np.empty((count, levels, free)),
            train_loss=np.full((count, levels), np.nan),
            test_loss=np.full((count, levels), np.nan),
            predictor=predictor,
        )
        excluded = problems.excluded or [np.empty(0, np.int64)] * count
        self.excluded = np.concatenate(excluded).astype(np.int64)
        self.excluded_from = np.array([0, *map(len, excluded)]).cumsum()

    def run(self, enough: Callable[[Floats], bool] | None) -> list[NDArray[Any]]:
        levels, level, most = self.task.lambdas.shape[1], self.state.level, self.problems.most
        if self.problems.likely is not None and self.design.p > _FEW_COLUMNS:
            self._admit(np.array(self.problems.likely, np.int64))
        while len(pending := (level < levels).nonzero()[0]):
            self._plan(pending, may_end=enough is not None or most is not None)
            self._round(pending)
            if most is not None:
                self._end_beyond(most, pending)
            work.report(float(level.sum()) / (levels * len(level)))
            if enough and level.min() and enough(self.record.test_loss[:, : level.min()]):
                break
        return self._collect(int(level.min()))

    def _plan(self, pending: Ints, may_end: bool) -> None:
        """Choose how to go on, from the sizes so far and never from the clock."""
        n, p, state, size = self.design.n, self.design.p, self.state, len(self.task.slot)
        ahead = self.task.lambdas.shape[1] - state.level
        if self.squares and n > size and not (self.gram or may_end):
            cells = np.minimum(state.size + 24, size) @ ahead * n * self.sharers
            if pays(float(cells), n, size, self.weights):
                self._use_gram()
        if not self.whole and (self.gram or p <= max(_FEW_COLUMNS, 3 * state.active.max())):
            self._admit(np.arange(p))
            self.whole = True
        if self.whole:
            longest = max(_BETWEEN_REPORTS // (size * self.task.pool.shape[1]), 2)
            stride = np.minimum(state.stride + 3, min(longest, MAX_STRIDE)) if may_end else longest
            np.minimum(stride, ahead, out=state.stride)

    def _use_gram(self) -> None:
        def make() -> Gram:
            free = self.task.pool[: self.task.unpenalised, : self.design.n].copy()
            return Gram.of(self.design.columns(slice(None)), free, self.weights)

        self.gram = gram = self.shared.remember("gram", make)
        self.task = self.task._replace(
            pool=gram.products,
            slot=np.arange(len(self.task.slot)),
            gram=True,
            targets=gram.targets(self.targets[:, : self.design.n]),
            weights=np.ones((len(self.weights), gram.products.shape[1])),
        )

    def _admit(self, columns: Ints) -> None:
        """Put columns in the working sets of all the problems that may use them."""
        self._reserve(int(self.state.size.max()) + len(columns))
        enlist(self.task, self.state, columns, self.excluded, self.excluded_from)

    def _round(self, pending: Ints) -> None:
        strides = self.state.stride[pending]
        ends = strides.cumsum()
        rows = ends - strides
        self._fetch()
        directions = np.empty((ends[-1], 0 if self.whole else self.design.n), np.float32)
        lengths = np.empty(ends[-1])
        self._solve(pending, rows, directions, lengths)
        if self.whole:
            self.state.level[pending] += strides
            return
        products = self._products(pending, rows, directions, lengths)
        quotas = quota(self.state.active[pending], strides + (self.task.lambdas.shape[1] > 1))
        self._reserve(int((self.state.size[pending] + quotas).max()))
        screen(
            pending, rows, self.task, self.state, products, lengths,
            self.reciprocals, self.excluded, self.excluded_from, quotas,
        )  # fmt: skip

    def _solve(self, pending: Ints, rows: Ints, directions: Singles, lengths: Floats) -> None:
        """Solve the next stretches, with larger factors as they are needed."""

        def solve(part: slice) -> None:
            arguments = self.task, self.state, self.record, Scratch.of(self.task, self.state)
            solve_stretches(pending[part], rows[part], *arguments, directions, lengths)

        self.state.solved[:] = 0
        while True:
            self._make_room()
            state = self.state
            cells = int(state.size[pending] @ state.stride[pending]) * self.task.pool.shape[1]
            pieces = min(cells // _WORTH_A_THREAD + 1, 8 * work.thread_count() - 7)
            work.parallel_map(solve, work.slices(len(pending), len(pending) // pieces), quiet=True)
            short = state.solved[pending] < state.stride[pending]
            if not short.any():
                return
            pending, rows = pending[short], rows[short]
            if not state.active[pending].all():
                raise DataError(
                    "The Lasso did not converge: at this λ the variables reproduce the response or "
                    "each other almost exactly. Use a larger λ."
                )

    def _products(self, pending: Ints, rows: Ints, directions: Singles, lengths: Floats) -> Singles:
        design, lambdas, factors = self.design, self.task.lambdas, self.reciprocals
        if design.n * design.p < interpolation.LEAST_CELLS or len(directions) <= 2 * len(pending):
            return design.products(directions)
        strides = self.state.stride[pending]
        owners, steps = pending.repeat(strides), np.arange(len(lengths)) - rows.repeat(strides)
        limits = np.minimum(
            lambdas[owners % len(lambdas), self.state.level[owners] + steps] / lengths, 1e30
        )
        stretches = list(map(slice, rows, rows + strides))
        factors = factors[pending] if len(factors) > 1 else factors
        return interpolation.interpolated_products(design, directions, stretches, limits, factors)

    def _end_beyond(self, most: int, pending: Ints) -> None:
        level, active, free = self.state.level, self.record.active, self.task.unpenalised
        for b in pending[level[pending] > 0].tolist():
            last = level[b] - 1
            if np.count_nonzero(self.record.coef[b, last, free : active[b, last]]) > most:
                active[b, level[b] :], self.record.coef[b, level[b] :, :free] = free, np.nan
                level[b] = active.shape[1]

    def _fetch(self) -> None:
        """Bring the columns that have newly joined a working set into the pool."""
        slot, pool = self.task.slot, self.task.pool
        members = self.state.members
        absent = members[slot[members] < 0]
        if len(absent) == 0:
            return
        wanted = np.zeros(self.design.p, np.bool_)
        wanted[absent] = True
        absent = wanted.nonzero()[0]
        start, self.fetched = self.fetched, self.fetched + len(absent)
        if self.fetched > len(pool):
            larger = aligned_zeros(min(4 * self.fetched, len(slot)), pool.shape[1])
            copy_into(larger[:start], pool[:start])
            self.task = self.task._replace(pool=larger)
        fresh = self.task.pool[start : self.fetched, : self.design.n]

        def bring(part: slice) -> None:
            fresh[part] = self.design.columns(absent[part])

        in_blocks(bring, fresh)
        slot[absent] = np.arange(start, self.fetched)

    def _reserve(self, size: int) -> None:
        """Make room for working sets of `size` members."""
        state, columns = self.state, len(self.task.slot)
        if (room := state.members.shape[1]) >= min(size, columns):
            return
        shape = len(state.size), min(max(size * 3 // 2, 128), columns)
        # Spare places name the intercept, which is always in the pool.
        members, coef = np.full(shape, self.design.p), np.zeros(shape)
        members[:, :room], coef[:, :room] = state.members, state.coef
        self.state = state._replace(members=members, coef=coef)

    def _make_room(self) -> None:
        """Enlarge the factors and the record, if the active sets could soon fill them."""
        state, record, rank = self.state, self.record, self.state.factor.shape[1]
        used, size = int(state.active.max()), int(state.size.max())
        # At most n columns are independent. A few more pass through as they replace others.
        most = min(state.members.shape[1], max(self.design.n, used) + 8)
        if rank >= min(size, most, max(used, self.task.unpenalised) + 16):
            return
        rank = min(most, 2 * max(used, self.task.unpenalised) + 72)
        factor = _grown(state.factor[:, :used, :used], (len(state.size), rank, rank))
        self.state = state._replace(factor=factor)
        shape, used = (*record.active.shape, rank), int(record.active.max())
        self.record = record._replace(
            members=_grown(record.members[..., :used], shape),
            coef=_grown(record.coef[..., :used], shape),
        )

    def _collect(self, levels: int) -> list[NDArray[Any]]:
        """The fields of `Solutions`, less `starts`."""
        record, free, n = self.record, self.task.unpenalised, self.design.n
        counts = record.active[:, :levels]
        part = np.s_[:, :levels, free : counts.max()]
        nonzero = (np.arange(free, counts.max()) < counts[..., None]) & (record.coef[part] != 0)
        columns, values = record.members[part][nonzero], record.coef[part][nonzero]
        sizes, unpenalised = nonzero.sum(axis=2), record.coef[:, :levels, :free].copy()
        train, test = record.train_loss[:, :levels], record.test_loss[:, :levels]
        predictor = record.predictor[:, :n]
        if self.gram:
            coef = np.zeros((*sizes.shape, len(self.task.slot)))
            coef.reshape(sizes.size, -1)[np.arange(sizes.size).repeat(sizes.flat), columns] = values
            coef[..., -free:] = unpenalised
            train, test, predictor = self.gram.losses(self.targets[:, :n], self.task.targets, coef)
        unpenalised[..., 0] += self.shift
        return [unpenalised, sizes, columns, values, train, test, predictor + self.shift]


def _grown(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    larger = np.empty(shape, array.dtype)
    copy_into(larger[tuple(map(slice, array.shape))], array)
    return larger
