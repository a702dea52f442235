"""Cut a model down to some samples, and a very wide one to its most promising columns."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import orth

from hdexplore.arrays import Flags, Floats, Ints, Seed
from hdexplore.data.design import DenseDesign
from hdexplore.methods.model import Model

PROMISING = 1_000
_WIDE_CELLS = 1 << 24
_FLAT = 1e-6


def is_wide(model: Model) -> bool:
    """Whether repeated passes over all the columns would be slow."""
    return model.n * model.p > _WIDE_CELLS and model.p > 2 * PROMISING


def unexplained(model: Model, rows: Floats) -> Floats:
    """What least squares on the unpenalised columns leaves of each row."""
    basis = orth(model.unpenalised.T, rcond=1e-9)
    return np.asarray(rows - rows @ basis @ basis.T)


def promising(model: Model, parts: list[Ints]) -> list[Ints]:
    """For each set of samples, the columns that they alone favour: all, unless the model is wide.

    This is sure independence screening (Fan and Lv 2008), in one pass for all the sets.
    """
    if not is_wide(model):
        return [np.arange(model.p)] * len(parts)
    residuals = np.zeros((len(parts), model.n), np.float32)
    for residual, rows in zip(residuals, parts, strict=True):
        part = narrowed(model, np.empty(0, np.int64), rows)[0]
        residual[rows] = unexplained(part, part.y - part.y.mean()) / model.y.std()
    scores = model.design.products(residuals)
    return [np.sort(np.argpartition(-abs(row), PROMISING)[:PROMISING]) for row in scores]


def screened(model: Model, rows: Ints | None = None) -> tuple[Model, Ints]:
    """The model of some samples on their promising columns, and which columns those are."""
    if rows is None and not is_wide(model):
        return model, np.arange(model.p)
    rows = np.arange(model.n) if rows is None else rows
    return narrowed(model, promising(model, [rows])[0], rows)


def narrowed(model: Model, columns: Ints, rows: Ints) -> tuple[Model, Ints]:
    """A model held in memory and standardised afresh, and those of `columns` that vary in it.

    Its design's `scale` is in the units of the whole design's standardised columns.
    """
    x, covariates = model.design.columns(columns), model.covariates.columns(slice(None))
    part, varying = held(
        x.take(rows, 1), model.y[rows], covariates[:, rows], logistic=model.logistic
    )
    if model.survival:
        part = part.of_times(model.survival.on(rows))
    groups = None if model.groups is None else pd.factorize(model.groups[rows])[0]
    if groups is not None and groups.max() + 1 < len(rows):
        part = replace(part, groups=groups)
    return part, columns[varying]


def held(x: Floats, y: Floats, covariates: Floats, *, logistic: bool) -> tuple[Model, Ints]:
    """The model with these rows as its columns, less the constant ones, and which are kept."""
    varying = np.flatnonzero(_varies(x))
    design = DenseDesign((x if len(varying) == len(x) else x[varying]).T)
    return Model(design, y, DenseDesign(covariates[_varies(covariates)].T), logistic), varying


def _varies(rows: Floats) -> Flags:
    return np.asarray(np.ptp(rows, axis=1) > _FLAT)


def independent(
    model: Model, rng: np.random.Generator, *, screen: bool
) -> tuple[Model, Ints, tuple[str, ...]]:
    """A model with one row for each unit, which columns it has, and notes on what that took.

    A group's means follow the same linear model as its samples. They follow no logistic one, so
    there one sample stands for the group.
    """
    if model.groups is None and not (screen and is_wide(model)):
        return model, np.arange(model.p), ()
    notes, rows = [], np.arange(model.n)
    if model.groups is not None and model.logistic:
        rows = rng.permutation(model.n)
        rows = np.sort(rows[np.unique(model.groups[rows], return_index=True)[1]])
        notes.append(f"One sample, drawn at random, stands for each of the {len(rows):,} groups.")
    columns = promising(model, [rows])[0] if screen else np.arange(model.p)
    part, columns = narrowed(model, columns, rows)
    grouped = part
    if grouped.groups is not None:
        sizes = grouped.unit_sums(np.ones(grouped.n))
        x, covariates = (each.columns(slice(None)) for each in (part.design, part.covariates))
        x, y, covariates = (grouped.unit_sums(each) / sizes for each in (x, part.y, covariates))
        part, varying = held(x, y, covariates, logistic=False)
        columns = columns[varying]
        notes.append(f"The samples of each of the {part.n:,} groups were averaged.")

    def filled(some: Ints) -> Flags:
        missing = model.filled(columns[some])[:, rows] if model.filled else np.zeros((0, len(rows)))
        return grouped.unit_sums(missing.astype(np.float64)) > 0

    return replace(part, filled=filled), columns, tuple(notes)


def divide(model: Model, share: float, rng: Seed) -> tuple[Ints, Ints]:
    """A random `share` of the units, rounded down, and the rest, evenly over any strata."""
    generator = np.random.default_rng(rng)
    order = model.shuffled_units(generator)
    count = int(share * model.units + 1e-9)
    first = np.zeros(model.units, np.bool_)
    first[order[((np.arange(count) + generator.random()) * model.units / count).astype(int)]] = True
    first = first if model.groups is None else first[model.groups]
    return np.flatnonzero(first), np.flatnonzero(~first)


def observed_rows(model: Model, columns: Ints) -> Ints:
    """The samples in which none of `columns` was missing, giving up at most half of them.

    Where a variable with an effect was filled in, its neighbours know part of what the filled cell
    got wrong, and would seem to have effects of their own. Earlier columns have the first claim.
    """
    kept = np.ones(model.n, np.bool_)
    for missing in model.filled(columns) if model.filled and len(columns) else ():
        if 2 * np.count_nonzero(kept & ~missing) >= model.n:
            kept &= ~missing
    return np.flatnonzero(kept)
