"""The default edges of a Gaussian network: a plain t test, confirmed with sandwich errors."""

import numpy as np
from scipy.special import stdtr

from hdexplore import work
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.methods.networks.nodes import Nodes
from hdexplore.methods.networks.pairs import (
    WORTH_A_LOOK,
    Pairs,
    correlation_of,
    has_room_for_all,
    plain_p,
)
from hdexplore.methods.networks.weak_causes import (
    JITTER,
    GivenAll,
)
from hdexplore.methods.noise import (
    design_effect,
    dots,
    freedom_along,
    noise_factor,
    sandwich_terms,
)
from hdexplore.methods.selection.narrowing import unexplained

_REPRODUCED = 0.99  # a leverage
_CELLS_AT_ONCE = 1 << 19


def gaussian_edges(nodes: Nodes) -> tuple[Floats, Floats]:
    """The partial correlation and the p-value of each pair."""
    if has_room_for_all(nodes.model, nodes.model.n) and not nodes.missing.any():
        return _edges_given_all(nodes)
    with work.stage(None, 0, 0.6):
        pairs = Pairs(nodes)
    model, promising = nodes.model, pairs.promising()
    every = np.vstack([pairs.x, model.unpenalised])
    whole, free = every @ every.T, len(pairs.x) + np.arange(model.u)

    def confirm(part: slice) -> None:
        places = promising[part]
        seen, controls = pairs.observed(places), pairs.controls[places, : pairs.sizes[places].max()]
        members = np.hstack([np.tile(free, (len(places), 1)), controls])
        rows, ends = every[members], pairs.x[pairs.ends[places]]
        if seen.all():
            gram = whole[members[:, :, None], members[:, None, :]]
        else:
            rows *= seen[:, None]
            ends *= seen[:, None]
            gram = rows @ rows.mT
        dual = np.linalg.inv(gram + JITTER * model.n * np.eye(rows.shape[1])) @ rows
        left, leverage = ends - ends @ dual.mT @ rows, np.einsum("bkn,bkn->bn", dual, rows)
        pairs.correlation[places] = correlation_of(left @ left.mT / model.n)
        size = model.u + 2 * pairs.sizes[places] + 1  # A control was searched for, so counts twice.
        robust = _robust_p(nodes, left, leverage, seen, size)
        pairs.p_value[places] = np.maximum(pairs.p_value[places], robust)

    with work.stage("Confirming the likely edges", 0.6, 0.9):
        at_once = _CELLS_AT_ONCE // (model.n * (model.u + pairs.controls.shape[1] + 2))
        work.parallel_map(confirm, work.slices(len(promising), at_once))
    with work.stage("Allowing for weak common causes", 0.9, 1):
        pairs.guard()
    return pairs.correlation, pairs.p_value


def _edges_given_all(nodes: Nodes) -> tuple[Floats, Floats]:
    model, ends = nodes.model, np.column_stack([nodes.first, nodes.second])
    whole = GivenAll(unexplained(model, model.design.columns(slice(None))), model.unpenalised)
    correlation = correlation_of(whole.covariance(ends))
    p_value = plain_p(correlation, max(model.n - model.u - model.p + 1, 1))
    promising = np.flatnonzero(p_value <= WORTH_A_LOOK)

    def confirm(part: slice) -> None:
        places = promising[part]
        left, leverage = whole.residuals(ends[places])
        seen, size = np.ones(leverage.shape, np.bool_), np.full(len(places), model.u + model.p - 1)
        p_value[places] = np.maximum(p_value[places], _robust_p(nodes, left, leverage, seen, size))

    with work.stage("Confirming the likely edges", 0.2, 1):
        work.parallel_map(confirm, work.slices(len(promising), _CELLS_AT_ONCE // (8 * model.n)))
    return correlation, p_value


def _robust_p(nodes: Nodes, left: Floats, leverage: Floats, seen: Flags, size: Ints) -> Floats:
    """For each pair of rows of `left`, the worse of the tests from its two ends."""
    model, squares = nodes.model, dots(left, left)
    samples = np.count_nonzero(seen, axis=1)
    units = samples
    if model.groups is not None:
        units = np.count_nonzero(model.unit_sums(seen.astype(np.float64)), axis=1)
    # The fit hides most of the errors of outlying samples, which the sandwich needs to see.
    kept = np.maximum(1 - leverage, 0.05)
    boost = (np.vecdot(kept, seen) / (samples + 1e-9))[:, None] / kept
    counts = samples, units, size
    both = [_slope_p(nodes, left[:, k], left[:, 1 - k], boost, *counts) for k in (0, 1)]
    # Samples that the fit reproduces whatever their values show no error, and prove nothing.
    shares = left**2 / (squares[:, :, None] + JITTER)
    forced = np.vecdot(shares, shares > (_REPRODUCED - leverage)[:, None]).max(axis=1) > 0.5
    void = forced | (correlation_of(left @ left.mT / model.n) == 0)
    return np.where(void, 1, np.maximum(*both))


def _slope_p(
    nodes: Nodes, z: Floats, y: Floats, boost: Floats, samples: Ints, units: Ints, size: Ints
) -> Floats:
    """For each row, the t test of y on z with the larger of the usual and the sandwich error."""
    model, length = nodes.model, dots(z, z) + JITTER
    fitted = z * (dots(z, y) / length)[:, None]
    errors = y - fitted
    variance = np.maximum(dots(errors, errors) / np.maximum(samples, 1), JITTER)
    shared = np.ones(len(z))
    if model.groups is not None:
        shared = np.concatenate([design_effect(model, z[[k]], errors[k]) for k in range(len(z))])
    terms = sandwich_terms(model, z, errors * boost, fitted, variance)
    factor = noise_factor("larger", shared, terms) * nodes.inflation
    spare = np.maximum(units - size, 1)
    noise = np.sqrt(variance * length * factor * np.maximum(units, 1) / spare)
    freedom = np.minimum(freedom_along(model, z, np.inf), spare)
    return np.where(units > size, 2 * stdtr(freedom, -abs(dots(z, y)) / noise), 1.0)
