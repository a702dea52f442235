"""The arrays that the Lasso engine shares with its kernels."""

from typing import NamedTuple

import numpy as np

from hdexplore.arrays import Floats, Ints
from hdexplore.solvers.cox import RiskSets

BLOCK = 16  # columns that join the factor in one pass over the active ones
SECANTS = 8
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
    """The room in which a thread solves one problem after another."""

    samples: Floats  # for a `Fit`
    numbers: Floats  # with `slots`, for a `WorkingSet`
    slots: Ints
    scaled: Floats  # with `block`, for a `Hessian`
    block: Floats
    risks: Floats  # for `Hazards`
    places: Ints  # two rows for the members that may ask, and two for a point to go back to
    values: Floats  # one row for any use, and two for that point
    secants: Floats

    @classmethod
    def of(cls, task: Task, state: State) -> "Scratch":
        width, room = task.targets.shape[1], state.members.shape[1] + SECANTS
        by_sample = aligned_zeros(3 + BLOCK, width)
        return cls(
            samples=by_sample[:3],
            numbers=np.zeros((6, room)),
            slots=np.empty(room, np.int64),
            scaled=by_sample[3:],
            block=np.zeros((BLOCK, room)),
            risks=np.zeros(state.risks.shape[1:]),
            places=np.empty((4, room), np.int64),
            values=np.empty((3, room)),
            secants=np.zeros((2 * SECANTS + 2, room)),
        )


class Hessian(NamedTuple):
    """A problem's factor, and the room to extend it by a block of columns."""

    pool: Floats
    gram: bool
    curvature: Floats
    factor: Floats
    wasted: Floats  # in its first place
    scaled: Floats  # the block's columns times the curvature
    block: Floats  # for each, its entries in the factor so far, then its products with the others
