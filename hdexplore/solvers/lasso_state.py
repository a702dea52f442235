"""The arrays that the Lasso engine shares with its kernels."""

from typing import NamedTuple

from hdexplore.arrays import Floats, Ints
from hdexplore.solvers.cox import RiskSets


class Task(NamedTuple):
    """A batch of problems. `weights`, `penalties` and `lambdas` may have one row for all."""

    pool: Floats  # the columns fetched so far, as rows
    slot: Ints  # where each column is in the pool; the unpenalised ones follow the design's p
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
    risks: Floats  # for Cox's loss, what gives the rest of that curvature
    level: Ints  # the first λ that is not yet confirmed on all columns
    stride: Ints  # how many λ to solve before the next check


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
    gradient: Floats  # for a member that is far from entering, only a limit on its size
    excess: Floats  # of the gradient over the bound, for a member that is yet to be tried
    coef: Floats
    sign: Floats
    pull: Floats  # the right-hand side of the Newton step, with R' already solved for


class Hessian(NamedTuple):
    """A problem's factor, and the room to extend it by a block of columns."""

    pool: Floats
    curvature: Floats
    factor: Floats
    scaled: Floats  # the block's columns times the curvature
    block: Floats  # for each, its entries in the factor so far, then its products with the others
