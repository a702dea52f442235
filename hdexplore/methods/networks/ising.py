"""The default edges of an Ising network: a plain t test, confirmed by two logistic score tests."""

import numpy as np
from scipy.special import stdtr

from hdexplore import work
from hdexplore.arrays import Flags, Floats
from hdexplore.data.design import DenseDesign
from hdexplore.methods.likelihood import RIDGE
from hdexplore.methods.model import Model
from hdexplore.methods.networks.nodes import Nodes
from hdexplore.methods.networks.pairs import (
    Pairs,
)
from hdexplore.methods.networks.weak_causes import (
    JITTER,
    NOTHING_LEFT,
)
from hdexplore.methods.noise import (
    design_effect,
    freedom_along,
    noise_factor,
)
from hdexplore.methods.tails import binary_score_p
from hdexplore.solvers.newton import fit_logistic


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
        node = model
        if not seen.all():
            node, rows, ends = _on_samples(model, seen), rows.compress(seen, 1), ends[:, seen]
        fits = [_logistic_edge(nodes, node, rows, y, x) for y, x in (ends, ends[::-1])]
        coupling[place] = (fits[0][0] + fits[1][0]) / 2
        pairs.p_value[place] = max(pairs.p_value[place], fits[0][1], fits[1][1])

    with work.stage("Confirming the likely edges", 0.2, 0.9):
        work.parallel_map(confirm, pairs.promising().tolist())
    with work.stage("Allowing for weak common causes", 0.9, 1):
        pairs.guard()
    return coupling, pairs.p_value


def _logistic_edge(
    nodes: Nodes, node: Model, rows: Floats, y: Floats, x: Floats
) -> tuple[float, float]:
    """Half the log odds ratio of the spin y on x given `rows`, and its score test.

    `node` knows the groups of these samples.
    """
    y = (y + 1) / 2
    coef, mean = fit_logistic(rows, y, RIDGE)
    coupling = float(fit_logistic(np.vstack([rows, x]), y, RIDGE, coef)[0][-1] / 2)
    weights, residual = mean * (1 - mean), y - mean
    weighted = rows * weights
    z = x - np.linalg.solve(weighted @ rows.T + JITTER * np.eye(len(rows)), weighted @ x) @ rows
    variance = np.square(z) @ weights
    if variance < NOTHING_LEFT:
        return coupling, 1.0
    factor, freedom = np.ones(1), np.full(1, np.inf)
    if node.groups is not None:
        terms = node.unit_sums(z[None] * residual) / np.sqrt(variance)
        factor = noise_factor("larger", design_effect(node, z[None], residual), terms)
        freedom = freedom_along(node, z[None], max(node.units - len(rows), 1))
    score = z @ residual / np.sqrt(factor * nodes.inflation)
    normal = 2 * stdtr(freedom, -abs(score) / np.sqrt(variance))
    exact = binary_score_p(score, z[None], mean, normal)
    return coupling, float((exact if node.groups is None else np.maximum(exact, normal))[0])


def _on_samples(model: Model, seen: Flags) -> Model:
    """A model without columns, which serves only to sum over the groups of some samples."""
    groups = None if model.groups is None else np.unique(model.groups[seen], return_inverse=True)[1]
    nothing = DenseDesign(np.empty((np.count_nonzero(seen), 0)))
    return Model(nothing, model.y[seen], nothing, False, groups)
