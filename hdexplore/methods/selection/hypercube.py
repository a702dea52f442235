"""The reduction and the exploratory phase of Cox and Battey (2017): many small regressions."""

import numpy as np
from scipy.special import stdtr

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.errors import DataError
from hdexplore.methods.model import Model
from hdexplore.methods.selection.narrowing import unexplained

LEVEL = 0.01
_LONGEST_SIDE = 15
_MOST_DIMENSIONS = 5
_CELLS_AT_ONCE = 1 << 21
_RIDGE = 1e-12
_ALIASED = 1e-8


def side(count: int, dimensions: int) -> int:
    """The shortest side of an array that holds `count` cells."""
    length = int(count ** (1 / dimensions))
    return length if length**dimensions >= count else length + 1


def reduce_columns(model: Model, arrangements: int, rng: np.random.Generator) -> Ints:
    """The columns that survive half of the arrangements, with the best record first."""
    fitting = (d for d in range(2, _MOST_DIMENSIONS) if side(model.p, d) <= _LONGEST_SIDE)
    first = next(fitting, _MOST_DIMENSIONS)
    survivals, evidence = np.zeros(model.p), np.zeros(model.p)
    for done in range(arrangements):
        columns = np.arange(model.p)
        for dimensions in range(first, 1, -1):
            work.report(done / arrangements)
            columns = rng.permutation(columns)
            cells = np.full(side(len(columns), dimensions) ** dimensions, -1)
            cells[rng.choice(len(cells), len(columns), replace=False)] = columns
            cube = cells.reshape((side(len(columns), dimensions),) * dimensions)
            wins, surprise = successes(model, cube, top_two=dimensions == first >= 3)
            columns = np.flatnonzero(2 * wins >= dimensions)
            if len(columns) == 0:
                break
        survivals[columns] += 1
        evidence[columns] += surprise[columns]
    order = np.lexsort((-evidence, -survivals))
    return order[: np.count_nonzero(2 * survivals >= arrangements)]


def successes(model: Model, cube: Ints, *, top_two: bool) -> tuple[Ints, Floats]:
    """In how many lines of `cube` each column succeeds, and the sum of its -log p in them.

    It succeeds by being among the `top_two`, or else by p < 0.01. An empty cell holds -1.
    """
    lines = np.concatenate([np.moveaxis(cube, axis, -1) for axis in range(cube.ndim)])
    lines = lines.reshape(-1, len(cube))
    if model.n <= model.u + len(cube):
        raise DataError(
            f"{model.n} samples are too few for the reduction, whose regressions have "
            f"{model.u + len(cube)} coefficients. Use the default method."
        )

    def regress(part: slice) -> Floats:
        x = model.design.columns(lines[part].ravel()).reshape(*lines[part].shape, model.n)
        return small_regressions(model, x * (lines[part] >= 0)[..., None])

    parts = work.slices(len(lines), _CELLS_AT_ONCE // (len(cube) * model.n))
    p_values = np.concatenate(work.parallel_map(regress, parts, quiet=True))
    ranks = p_values.argsort(axis=1).argsort(axis=1)
    won = (ranks < 2) & (p_values < 1) if top_two else p_values < LEVEL
    surprise = -np.log(np.maximum(p_values[lines >= 0], 1e-300))
    wins = np.bincount(lines[won], minlength=model.p)
    return wins, np.bincount(lines[lines >= 0], surprise, model.p).astype(np.float64)


def small_regressions(model: Model, x: Floats) -> Floats:
    """The t tests' p-values for x of shape (regressions, columns, n); 1 if a column is aliased."""
    x = unexplained(model, x.reshape(-1, model.n)).reshape(x.shape) / np.sqrt(model.n)
    y = unexplained(model, model.y - model.y.mean())
    gram = x @ x.mT
    inverse = np.linalg.inv(gram + _RIDGE * np.eye(x.shape[1]))
    variance = np.diagonal(inverse, axis1=1, axis2=2)
    coef = (inverse @ (x @ y)[..., None])[..., 0]
    rank = np.round(np.sum(1 - _RIDGE * variance, axis=1, keepdims=True))
    freedom = np.maximum(model.n - model.u - rank, 1)
    rss = np.sum((y - (coef[:, None] @ x)[:, 0]) ** 2, axis=1, keepdims=True) + 1e-28 * (y @ y)
    t = abs(coef) / np.sqrt(abs(variance) * rss / freedom + 1e-300)
    return np.where(abs(variance) < 1 / _ALIASED, 2 * stdtr(freedom, -t), 1.0)


def explore(model: Model, x: Floats) -> tuple[Ints, Floats]:
    """The pairs of rows of `x` whose product has p < 0.01 beside them, and that p, least first."""
    pairs = np.transpose(np.triu_indices(len(x)))

    def regress(part: slice) -> Floats:
        one, other = x[pairs[part].T]
        distinct = pairs[part, :1] != pairs[part, 1:]
        return small_regressions(model, np.stack([one, other * distinct, one * other], 1))[:, 2]

    parts = work.slices(len(pairs), _CELLS_AT_ONCE // (3 * model.n)) if len(x) else []
    p_values = np.concatenate([np.empty(0), *work.parallel_map(regress, parts, quiet=True)])
    order = np.argsort(p_values, kind="stable")[: np.count_nonzero(p_values < LEVEL)]
    return pairs[order], p_values[order]
