"""The default test of an edge: two variables, given all other nodes or the neighbours of both.

A confounder escapes only if it is missed from both sides (Belloni, Chernozhukov and Hansen 2014),
and refitting without a penalty leaves no shrinkage for the next variable but one to explain. The
neighbours are also sought with the other end left out, as it may hide the variable between them.
"""

from dataclasses import replace

import numpy as np
from scipy.special import stdtr

from hdexplore import work
from hdexplore.arrays import Flags, Floats, Ints, Singles
from hdexplore.data.design import DenseDesign
from hdexplore.methods.default.scores import logistic_fit
from hdexplore.methods.lasso.scaled_lasso import universal_penalty
from hdexplore.methods.model import Model
from hdexplore.methods.networks.nodes import Nodes
from hdexplore.methods.networks.weak_causes import (
    NOTHING_LEFT,
    RIDGE,
    GivenAll,
    correlation_beside_gaps,
    correlation_beside_rest,
    partial_covariance,
)
from hdexplore.methods.noise import (
    design_effect,
    dots,
    freedom_along,
    noise_factor,
    sandwich_terms,
)
from hdexplore.methods.tails import binary_score_p
from hdexplore.solvers.square_root import solve_scaled

_PENALTY = 0.9
_MOST_CONTROLS = 30
_WORTH_A_LOOK = 0.2  # a plain p-value
_CONFOUNDING = 0.1  # the product of a control's correlations with the two ends
_SAMPLES_A_NODE = 5  # With fewer, to control for every node costs too much power.
_REPRODUCED = 0.99  # a leverage
_WORTH_A_GUARD = 0.5  # a p-value times the number of nodes
_CELLS_AT_ONCE = 1 << 21


class Pairs:
    """Each pair's controls, and its plain partial correlation and t test given them."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes, self.model = nodes, nodes.model
        model, p = nodes.model, nodes.model.p
        # Places that a pair does not use name a last row of zeros.
        self.x = np.vstack([model.design.columns(slice(None)), np.zeros(model.n)])
        self._missing = np.vstack([nodes.missing, np.zeros(model.n, np.bool_)])
        left = _beside_covariates(model, self.x)
        self._gram = left @ left.T / model.n
        self.ends = np.column_stack([nodes.first, nodes.second])
        with work.stage("Finding each variable's neighbours", 0, 0.8):
            self.controls = _controls(replace(model, design=DenseDesign(left[:-1].T)), self.ends)
        self.sizes = (self.controls < p).sum(axis=1)
        with work.stage("Testing each pair", 0.8, 1):
            parts = work.slices(len(self.ends), 2048)
            self.correlation = np.concatenate(work.parallel_map(self._plain, parts))
        freedom = np.maximum(model.n - model.u - self.sizes - 1, 1)
        self.p_value = _plain_p(self.correlation, freedom)

    def _plain(self, part: slice) -> Floats:
        members = np.hstack([self.ends[part], self.controls[part, : self.sizes[part].max()]])
        gram = self._gram[members[:, :, None], members[:, None, :]]
        within = gram[:, 2:, 2:] + RIDGE * np.eye(members.shape[1] - 2)
        left = gram[:, :2, :2] - gram[:, :2, 2:] @ np.linalg.solve(within, gram[:, 2:, :2])
        return _correlation(left)

    def guard(self) -> None:
        """Raise the small p-values to what remains once weak common causes are allowed for."""
        model, p = self.model, self.model.p
        rows = np.vstack([self.x[:-1], model.unpenalised])
        whole = rows @ rows.T

        def guarded(place: int) -> float:
            (seen,), ends = self.observed(np.array([place])), self.ends[place]
            count, unseen = int(seen.sum()), rows[:, ~seen]
            gram = (whole if seen.all() else whole - unseen @ unseen.T) / max(count, 1)
            every = _has_room_for_all(model, count)
            controls = self.controls[place, : 0 if every else self.sizes[place]]
            left = partial_covariance(gram, np.append(controls, p + np.arange(model.u)))[:p, :p]
            freedom = max(count - model.u - (p - 2 if every else len(controls)) - 1, 1)
            if every:
                size = correlation_beside_gaps(left, ends, self._missing[:p, seen].mean(axis=1))
            else:
                size = correlation_beside_rest(left, ends, freedom)
            return float(_plain_p(np.array(min(size, 1)), freedom))

        strong = np.flatnonzero(self.p_value * p <= _WORTH_A_GUARD)
        found = work.parallel_map(guarded, strong.tolist())
        self.p_value[strong] = np.maximum(self.p_value[strong], found)

    def promising(self) -> Ints:
        """The pairs that a careful test could still find significant, fewest controls first."""
        places = np.flatnonzero(self.p_value <= _WORTH_A_LOOK)
        return places[np.argsort(self.sizes[places], kind="stable")]

    def observed(self, places: Ints) -> Flags:
        """The samples with both ends and their confounders: a filled cell would make an edge."""
        ends, controls = self.ends[places], self.controls[places]
        shared = self._gram[ends[:, :1], controls] * self._gram[ends[:, 1:], controls]
        needed = np.hstack([ends, np.where(abs(shared) > _CONFOUNDING, controls, self.model.p)])
        return np.asarray(~self._missing[needed].any(axis=1))


def gaussian_edges(nodes: Nodes) -> tuple[Floats, Floats]:
    """The partial correlation and the p-value of each pair."""
    if _has_room_for_all(nodes.model, nodes.model.n) and not nodes.missing.any():
        return _edges_given_all(nodes)
    with work.stage(None, 0, 0.6):
        pairs = Pairs(nodes)
    model, promising = nodes.model, pairs.promising()

    def confirm(part: slice) -> None:
        places = promising[part]
        seen, controls = pairs.observed(places), pairs.controls[places]
        free = np.broadcast_to(model.unpenalised, (len(places), model.u, model.n))
        rows = np.hstack([free, pairs.x[controls[:, : pairs.sizes[places].max()]]]) * seen[:, None]
        ends = pairs.x[pairs.ends[places]] * seen[:, None]
        gram = rows @ rows.mT + RIDGE * model.n * np.eye(rows.shape[1])
        dual = np.linalg.inv(gram) @ rows
        left, leverage = ends - ends @ dual.mT @ rows, (dual * rows).sum(axis=1)
        pairs.correlation[places] = _correlation(left @ left.mT / model.n)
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
    whole = GivenAll(
        _beside_covariates(model, model.design.columns(slice(None))), model.unpenalised
    )
    correlation = _correlation(whole.covariance(ends))
    p_value = _plain_p(correlation, max(model.n - model.u - model.p + 1, 1))
    promising = np.flatnonzero(p_value <= _WORTH_A_LOOK)

    def confirm(part: slice) -> None:
        places = promising[part]
        left, leverage = whole.residuals(ends[places])
        seen, size = np.ones(leverage.shape, np.bool_), np.full(len(places), model.u + model.p - 1)
        p_value[places] = np.maximum(p_value[places], _robust_p(nodes, left, leverage, seen, size))

    with work.stage("Confirming the likely edges", 0.2, 1):
        work.parallel_map(confirm, work.slices(len(promising), _CELLS_AT_ONCE // (8 * model.n)))
    return correlation, p_value


def ising_edges(nodes: Nodes) -> tuple[Floats, Floats]:
    """The coupling of each promising pair, else NaN, and the p-value of each pair."""
    with work.stage(None, 0, 0.2):
        pairs = Pairs(nodes)
    model, spins, coupling = nodes.model, nodes.spins(), np.full(len(pairs.ends), np.nan)

    def confirm(place: int) -> None:
        (seen,), ends = pairs.observed(np.array([place])), spins[pairs.ends[place]]
        rows = np.vstack([model.unpenalised, spins[pairs.controls[place, : pairs.sizes[place]]]])
        if np.count_nonzero(model.unit_sums(seen.astype(np.float64))) <= len(rows) + 1:
            pairs.p_value[place] = 1
            return
        fits = [_logistic_edge(nodes, rows, y, x, seen) for y, x in (ends, ends[::-1])]
        coupling[place] = (fits[0][0] + fits[1][0]) / 2
        pairs.p_value[place] = max(pairs.p_value[place], fits[0][1], fits[1][1])

    with work.stage("Confirming the likely edges", 0.2, 0.9):
        work.parallel_map(confirm, pairs.promising().tolist())
    with work.stage("Allowing for weak common causes", 0.9, 1):
        pairs.guard()
    return coupling, pairs.p_value


def _controls(model: Model, ends: Ints) -> Ints:
    """For each pair its controls, strongest first, and then p in the places left over."""
    p, room = model.p, min((model.units - model.u) // 3, _MOST_CONTROLS, model.p - 2)
    weights, without = np.ones((p, p), np.float32), None
    if p - 2 > min(room, model.units // 10):  # Otherwise there are samples enough for all.
        with work.stage(None, 0, 0.3):
            weights = _neighbours(model, np.arange(p)[:, None])
        linked = (weights + weights.T)[ends[:, 0], ends[:, 1]] > 0
        with work.stage(None, 0.3, 1):
            without = _neighbours(model, np.vstack([ends[linked], ends[linked, ::-1]]))
        without = np.vstack([np.zeros((1, p), np.float32), sum(np.split(without, 2))])
        row_of = np.cumsum(linked) * linked
    controls = np.empty((len(ends), room), np.int64)
    for part in work.slices(len(ends), 2048):
        worth = weights[ends[part]].sum(axis=1) + (0 if without is None else without[row_of[part]])
        np.put_along_axis(worth, ends[part], 0, axis=1)
        best = np.argsort(-worth, axis=1, kind="stable")[:, :room]
        controls[part] = np.where(np.take_along_axis(worth, best, axis=1) > 0, best, p)
    return controls


def _neighbours(model: Model, sets: Ints) -> Singles:
    """For each row, the sizes of the coefficients of its first node on the nodes outside it."""
    penalty = _PENALTY * universal_penalty(model.units, model.p)
    targets = model.design.columns(sets[:, 0])
    fits = solve_scaled(model.design, targets, model.unpenalised, penalty, list(sets))
    sizes = np.zeros((len(sets), model.p), np.float32)
    for row, support, coef in zip(sizes, fits.supports, fits.coefs, strict=True):
        row[support] = abs(coef)
    return sizes


def _has_room_for_all(model: Model, samples: int) -> bool:
    return _SAMPLES_A_NODE * (model.p - 2) <= min(samples, model.units) - model.u


def _beside_covariates(model: Model, x: Floats) -> Floats:
    return np.asarray(x - x @ np.linalg.pinv(model.unpenalised) @ model.unpenalised)


def _correlation(covariance: Floats) -> Floats:
    """Of each 2 x 2 covariance, and 0 where the controls reproduce either end."""
    one, other = covariance[:, 0, 0], covariance[:, 1, 1]
    usable = np.minimum(one, other) > NOTHING_LEFT
    return np.clip(covariance[:, 0, 1] / np.sqrt(np.where(usable, one * other, np.inf)), -1, 1)


def _plain_p(correlation: Floats, freedom: Ints | int) -> Floats:
    statistic = correlation * np.sqrt(freedom / (1 - correlation**2 + 1e-16))
    return np.asarray(2 * stdtr(freedom, -abs(statistic)))


def _robust_p(nodes: Nodes, left: Floats, leverage: Floats, seen: Flags, size: Ints) -> Floats:
    """For each pair of rows of `left`, the worse of the tests from its two ends."""
    # The fit hides most of the errors of outlying samples, which the sandwich needs to see.
    kept = np.maximum(1 - leverage, 0.05)
    boost = (kept * seen).sum(1, keepdims=True) / (kept * (seen.sum(1, keepdims=True) + 1e-9))
    both = [_slope_p(nodes, left[:, k], left[:, 1 - k], seen, size, boost) for k in (0, 1)]
    # Samples that the fit reproduces whatever their values show no error, and prove nothing.
    shares = left**2 / (dots(left, left)[:, :, None] + RIDGE)
    forced = shares.sum(axis=2, where=leverage[:, None] + shares > _REPRODUCED).max(axis=1) > 0.5
    void = forced | (_correlation(left @ left.mT / nodes.model.n) == 0)
    return np.where(void, 1, np.maximum(*both))


def _slope_p(nodes: Nodes, z: Floats, y: Floats, seen: Flags, size: Ints, boost: Floats) -> Floats:
    """For each row, the t test of y on z with the larger of the usual and the sandwich error."""
    model, length = nodes.model, dots(z, z) + RIDGE
    fitted = z * (dots(z, y) / length)[:, None]
    errors, units = y - fitted, np.count_nonzero(model.unit_sums(seen.astype(np.float64)), axis=1)
    variance = np.maximum(dots(errors, errors) / np.maximum(seen.sum(axis=1), 1), RIDGE)
    shared = np.ones(len(z))
    if model.groups is not None:
        shared = np.concatenate([design_effect(model, z[[k]], errors[k]) for k in range(len(z))])
    terms = sandwich_terms(model, z, errors * boost, fitted, variance)
    factor = noise_factor("larger", shared, terms) * nodes.inflation
    spare = np.maximum(units - size, 1)
    noise = np.sqrt(variance * length * factor * np.maximum(units, 1) / spare)
    freedom = np.minimum(freedom_along(model, z, np.inf), spare)
    return np.where(units > size, 2 * stdtr(freedom, -abs(dots(z, y)) / noise), 1.0)


def _logistic_edge(
    nodes: Nodes, rows: Floats, y: Floats, x: Floats, seen: Flags
) -> tuple[float, float]:
    """Half the log odds ratio of the spin y on x given `rows`, and its score test."""
    model, rows, x = nodes.model, rows[:, seen], x[seen]
    groups = None if model.groups is None else np.unique(model.groups[seen], return_inverse=True)[1]
    nothing = DenseDesign(np.empty((len(x), 0)))
    node = Model(nothing, (y[seen] + 1) / 2, nothing, True, groups)
    mean = logistic_fit(node, rows)[1]
    weighted, residual = rows * (mean * (1 - mean)), node.y - mean
    z = x - np.linalg.solve(weighted @ rows.T + RIDGE * np.eye(len(rows)), weighted @ x) @ rows
    variance = np.square(z) @ (mean * (1 - mean))
    coupling = float(logistic_fit(node, np.vstack([rows, x]))[0][-1] / 2)
    if variance < NOTHING_LEFT:
        return coupling, 1.0
    factor, freedom = np.ones(1), np.full(1, np.inf)
    if groups is not None:
        terms = node.unit_sums(z[None] * residual) / np.sqrt(variance)
        factor = noise_factor("larger", design_effect(node, z[None], residual), terms)
        freedom = freedom_along(node, z[None], max(node.units - len(rows), 1))
    score = z @ residual / np.sqrt(factor * nodes.inflation)
    normal = 2 * stdtr(freedom, -abs(score) / np.sqrt(variance))
    exact = binary_score_p(score, z[None], mean, normal)
    return coupling, float((exact if groups is None else np.maximum(exact, normal))[0])
