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
from hdexplore.methods.lasso.scaled_lasso import universal_penalty
from hdexplore.methods.model import Model
from hdexplore.methods.networks.nodes import Nodes
from hdexplore.methods.networks.weak_causes import (
    JITTER,
    NOTHING_LEFT,
    correlation_beside_gaps,
    correlation_beside_rest,
    partial_covariance,
)
from hdexplore.methods.selection.narrowing import unexplained
from hdexplore.solvers.square_root import solve_scaled

_PENALTY = 0.9
_MOST_CONTROLS = 30
WORTH_A_LOOK = 0.2  # a plain p-value
_CONFOUNDING = 0.1  # the product of a control's correlations with the two ends
_SAMPLES_A_NODE = 5  # With fewer, to control for every node costs too much power.
_WORTH_A_GUARD = 0.5  # a p-value times the number of nodes


class Pairs:
    """Each pair's controls, and its plain partial correlation and t test given them."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes, self.model = nodes, nodes.model
        model, p = nodes.model, nodes.model.p
        # Places that a pair does not use name a last row of zeros.
        self.x = np.vstack([model.design.columns(slice(None)), np.zeros(model.n)])
        self._missing = np.vstack([nodes.missing, np.zeros(model.n, np.bool_)])
        self._has_gaps = self._missing.any()
        left = unexplained(model, self.x)
        self._gram = left @ left.T / model.n
        self.ends = np.column_stack([nodes.first, nodes.second])
        with work.stage("Finding each variable's neighbours", 0, 0.8):
            self.controls = _controls(replace(model, design=DenseDesign(left[:-1].T)), self.ends)
        self.sizes = (self.controls < p).sum(axis=1)
        with work.stage("Testing each pair", 0.8, 1):
            parts = work.slices(len(self.ends), 2048)
            self.correlation = np.concatenate(work.parallel_map(self._plain, parts))
        freedom = np.maximum(model.n - model.u - self.sizes - 1, 1)
        self.p_value = plain_p(self.correlation, freedom)

    def _plain(self, part: slice) -> Floats:
        members = np.hstack([self.ends[part], self.controls[part, : self.sizes[part].max()]])
        gram = self._gram[members[:, :, None], members[:, None, :]]
        within = gram[:, 2:, 2:] + JITTER * np.eye(members.shape[1] - 2)
        left = gram[:, :2, :2] - gram[:, :2, 2:] @ np.linalg.solve(within, gram[:, 2:, :2])
        return correlation_of(left)

    def guard(self) -> None:
        """Raise the small p-values to what remains once weak common causes are allowed for."""
        model, p = self.model, self.model.p
        rows = np.vstack([self.x[:-1], model.unpenalised])
        whole = rows @ rows.T / model.n

        def guarded(place: int) -> float:
            (seen,), ends = self.observed(np.array([place])), self.ends[place]
            count, unseen = int(seen.sum()), rows[:, ~seen]
            gram = whole if seen.all() else (model.n * whole - unseen @ unseen.T) / max(count, 1)
            every = has_room_for_all(model, count)
            controls = self.controls[place, : 0 if every else self.sizes[place]]
            left = partial_covariance(gram, np.append(controls, p + np.arange(model.u)))[:p, :p]
            freedom = max(count - model.u - (p - 2 if every else len(controls)) - 1, 1)
            if every:
                size = correlation_beside_gaps(left, ends, self._missing[:p, seen].mean(axis=1))
            else:
                size = correlation_beside_rest(left, ends, freedom)
            return float(plain_p(np.array(min(size, 1)), freedom))

        strong = np.flatnonzero(self.p_value * p <= _WORTH_A_GUARD)
        found = work.parallel_map(guarded, strong.tolist())
        self.p_value[strong] = np.maximum(self.p_value[strong], found)

    def promising(self) -> Ints:
        """The pairs that a careful test could still find significant, fewest controls first."""
        places = np.flatnonzero(self.p_value <= WORTH_A_LOOK)
        return places[np.argsort(self.sizes[places], kind="stable")]

    def observed(self, places: Ints) -> Flags:
        """The samples with both ends and their confounders: a filled cell would make an edge."""
        if not self._has_gaps:
            return np.ones((len(places), self.model.n), np.bool_)
        ends, controls = self.ends[places], self.controls[places]
        shared = self._gram[ends[:, :1], controls] * self._gram[ends[:, 1:], controls]
        needed = np.hstack([ends, np.where(abs(shared) > _CONFOUNDING, controls, self.model.p)])
        return np.asarray(~self._missing[needed].any(axis=1))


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

    def strongest(part: slice) -> Ints:
        worth = weights[ends[part]].sum(axis=1) + (0 if without is None else without[row_of[part]])
        np.put_along_axis(worth, ends[part], 0, axis=1)
        best = np.argsort(-worth, axis=1, kind="stable")[:, :room]
        return np.where(np.take_along_axis(worth, best, axis=1) > 0, best, p)

    return np.vstack(work.parallel_map(strongest, work.slices(len(ends), 2048), quiet=True))


def _neighbours(model: Model, sets: Ints) -> Singles:
    """For each row, the sizes of the coefficients of its first node on the nodes outside it."""
    penalty = _PENALTY * universal_penalty(model.units, model.p)
    targets = model.design.columns(sets[:, 0])
    fits = solve_scaled(model.design, targets, model.unpenalised, penalty, list(sets))
    sizes = np.zeros((len(sets), model.p), np.float32)
    for row, support, coef in zip(sizes, fits.supports, fits.coefs, strict=True):
        row[support] = abs(coef)
    return sizes


def has_room_for_all(model: Model, samples: int) -> bool:
    return _SAMPLES_A_NODE * (model.p - 2) <= min(samples, model.units) - model.u


def correlation_of(covariance: Floats) -> Floats:
    """Of each 2 x 2 covariance, and 0 where the controls reproduce either end."""
    one, other = covariance[:, 0, 0], covariance[:, 1, 1]
    usable = np.minimum(one, other) > NOTHING_LEFT
    return np.clip(covariance[:, 0, 1] / np.sqrt(np.where(usable, one * other, np.inf)), -1, 1)


def plain_p(correlation: Floats, freedom: Ints | int) -> Floats:
    statistic = correlation * np.sqrt(freedom / (1 - correlation**2 + 1e-16))
    return np.asarray(2 * stdtr(freedom, -abs(statistic)))
