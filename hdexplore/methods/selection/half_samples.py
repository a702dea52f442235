"""What the Lasso selects on each of many half-samples, as it is allowed more and more variables."""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.methods.lasso.cross_validation import Folds
from hdexplore.methods.model import Model
from hdexplore.methods.selection.narrowing import divide, is_wide, narrowed, promising

Path = list[Ints]
"""The active sets of one Lasso path, up to the last before more than q columns are active."""

# The default grid, but only every third value of the tail, where few variables still enter.
_GRID = np.logspace(0, -2, 100)[[*range(1, 39), *range(39, 100, 3)]]
_BATCH = 25


def draw_halves(model: Model, pairs: int, rng: Seed) -> list[Ints]:
    """Pairs of disjoint sets of samples, each with half of the units, rounded down."""
    generator, halves = np.random.default_rng(rng), []
    unit = np.arange(model.n) if model.groups is None else model.groups
    for _ in range(pairs):
        first, second = divide(model, 0.5, generator)
        if model.units % 2:
            second = second[unit[second] != generator.choice(unit[second])]
        halves += [first, second]
    return halves


def follow_paths(model: Model, halves: list[Ints], q: int) -> list[Path]:
    """The Lasso path of each half, which is standardised afresh."""
    if not is_wide(model):
        with work.stage("Fitting the Lasso to half-samples"):
            batches = work.parallel_map(
                lambda part: _paths(model, halves[part], q), work.slices(len(halves), _BATCH)
            )
        return [path for batch in batches for path in batch]
    with work.stage("Screening each half-sample", 0, 0.4):
        pools = promising(model, halves)

    def screened_path(b: int) -> Path:
        part, columns = narrowed(model, pools[b], halves[b])
        return [columns[active] for active in _paths(part, [np.arange(part.n)], q)[0]]

    with work.stage("Fitting the Lasso to half-samples", 0.4, 1):
        return work.parallel_map(screened_path, range(len(halves)))


def _paths(model: Model, halves: list[Ints], q: int) -> list[Path]:
    weights = np.array([np.bincount(rows, minlength=model.n) / len(rows) for rows in halves])
    penalties = Folds.on(model, weights).penalties
    largest = _largest_lambdas(model, weights, penalties)
    paths: list[Path] = [[] for _ in halves]
    varying = np.flatnonzero(largest > 1e-8 * model.y.std())
    if len(varying):
        lambdas = largest[varying, None] * _GRID
        fits = model.solve(lambdas, weights=weights[varying], penalties=penalties[varying], most=q)
        for row, level in np.argwhere(np.logical_and.accumulate(fits.sizes <= q, axis=1)).tolist():
            paths[varying[row]].append(fits.nonzero(row, level)[0])
    return paths


def _largest_lambdas(model: Model, weights: Floats, penalties: Floats) -> Floats:
    """For each half, the λ at which its first variable enters."""
    nothing = np.full((1, model.p), np.inf)
    null = model.solve(1e-6 * model.y.std(), weights=weights, penalties=nothing)
    if model.survival:  # Each half has its own risk sets.
        residuals = np.zeros_like(weights)
        for residual, weight, predictor in zip(residuals, weights, null.predictor, strict=True):
            rows = np.flatnonzero(weight)
            residual[rows] = model.survival.on(rows).at(predictor[rows]).residual
    else:
        residuals = model.residual(null.predictor)
    scores = model.design.products(weights * residuals)
    return np.asarray(np.max(abs(scores) / penalties, axis=1))
