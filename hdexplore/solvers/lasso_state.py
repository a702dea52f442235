"""The arrays that the Lasso engine shares with its kernels."""

from typing import NamedTuple

import numpy as np

from hdexplore.arrays import Floats, Ints
from hdexplore.solvers.cox import RiskSets

_LANES = 8


def aligned_zeros(height: int, width: int) -> Floats:
    """Rows that are padded to whole vector registers, and start on cache lines."""
    width = -(-width // _LANES) * _LANES
    cells = np.zeros(height * width + _LANES)
    start = -cells.ctypes.data // cells.itemsize % _LANES
    return cells[start : start + height * width].reshape(height, width)


class Task(NamedTuple):
    """A batch of problems. `weights`, `penalties` and `lambdas` may have one row for all."""

    pool: Floats  # the columns fetched so far, as rows
    slot: Ints  # where each column is in the pool; the unpenalised ones follow the design's p
    gram: bool  # whether `gram.py` has put products with the columns in the place of the samples
    n: int
    unpenalised: int
    logistic: bool
    targets: Floats
    weights: Floats
    penalties: Floats
    lambdas: Floats
    sets: RiskSets  # empty unless the loss is Cox's
    ties: Floats  # for each row of `weights`, and last for all samples with weight 1


class State(NamedTuple):
    """A row per problem. Members are ordered: unpenalised, other active, inactive."""

    members: Ints
    size: Ints
    active: Ints
    coef: Floats
    factor: Floats  # upper triangular R, with R'R = X' diag(curvature) X on the active members
    curvature: Floats
    wasted: Floats  # the iterations that a fresh factor would have saved
    risks: Floats  # for Cox's loss, what gives the rest of that curvature
    level: Ints  # the first λ that is not yet confirmed on all columns
    stride: Ints  # how many λ to solve before the next check
    solved: Ints  # how many of those are solved


class Record(NamedTuple):
    """A row per problem and λ, but `predictor` is for the last λ solved."""

    active: Ints
    members: Ints
    coef: Floats
    train_loss: Floats
    test_loss: Floats
    predictor: Floats


class Fit(NamedTuple):
    """By sample, what the present coefficients imply. One λ leaves it for the next."""

    predictor: Floats
    residual: Floats  # weighted
    deviance: Floats
    variance: Floats


class Hazards(NamedTuple):
    """What Cox's loss needs beside a problem's `Fit` and `Hessian`."""

    sets: RiskSets
    ties: Floats
    weights: Floats
    risks: Floats  # at the present coefficients
    factored: Floats  # the same when the factor was made


class WorkingSet(NamedTuple):
    """By member, the problem that is being solved."""

    members: Ints
    rows: Ints  # in the pool
    bound: Floats  # λ times the penalty
    gradient: Floats
    doubt: Floats  # how far an inactive member's gradient can have moved since it was computed
    excess: Floats  # of the gradient over the bound, for a member that is yet to be tried
    coef: Floats
    sign: Floats
    pull: Floats  # the right-hand side of the Newton step, with R' already solved for


class Scratch(NamedTuple):
    """Room by member. The last two rows of `numbers` and `values` keep a point to go back to."""

    numbers: Ints
    values: Floats
    secants: Floats


class Hessian(NamedTuple):
    """A problem's factor, and the room to extend it by a block of columns."""

    pool: Floats
    gram: bool
    curvature: Floats
    factor: Floats
    wasted: Floats  # in its first place
    scaled: Floats  # the block's columns times the curvature
    block: Floats  # for each, its entries in the factor so far, then its products with the others
