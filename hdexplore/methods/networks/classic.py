"""The edges of a network by the de-sparsified Lasso, as published."""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats
from hdexplore.data.dataset import Dataset
from hdexplore.errors import DataError
from hdexplore.methods.lasso.nodewise import Nodewise
from hdexplore.methods.model import Model
from hdexplore.methods.networks.nodes import Nodes
from hdexplore.methods.variables.desparsified import desparsified_lasso
from hdexplore.methods.variables.estimates import normal_p


def debiased_precision(model: Model, lam: float) -> tuple[Floats, Floats]:
    """T = Θ̂ + Θ̂' - Θ̂'Σ̂Θ̂ and its standard errors (Janková and van de Geer 2017)."""
    nodewise, columns = Nodewise.of(model), np.arange(model.p)
    residuals, fits = nodewise.fit(columns, lam)
    # Everything is put on the scale of columns that have mean square 1 beside the covariates.
    spread = nodewise.spread
    z = residuals / spread[:, None]
    tau_squared = (z * model.design.columns(columns)).mean(axis=1) / spread
    if tau_squared.min() < 1e-10:
        raise DataError("Some variables reproduce another exactly. Use a nodewise λ above 0.")
    theta = np.eye(model.p)
    for j in range(model.p):
        others, slopes = fits.nonzero(j)
        theta[j, others] = -slopes * spread[others]
    theta, z = theta / tau_squared[:, None], z / tau_squared[:, None]
    diagonal, mean = np.diag(theta), (theta + theta.T) / 2
    error = np.sqrt((np.outer(diagonal, diagonal) + mean**2) / model.n)
    return 2 * mean - z @ z.T / model.n, error


def classic_gaussian_edges(nodes: Nodes, lam: float) -> tuple[Floats, Floats]:
    """The partial correlation and the p-value of each pair."""
    with work.stage("Taking each variable apart from the others"):
        precision, error = debiased_precision(nodes.model, lam)
    pair, size = (nodes.first, nodes.second), np.sqrt(np.diag(precision))
    correlation = -precision[pair] / (size[nodes.first] * size[nodes.second])
    return np.clip(correlation, -1, 1), normal_p(precision[pair] / error[pair])


def classic_ising_edges(
    nodes: Nodes, lam: float, lam_nodewise: float
) -> tuple[Floats, Floats, Floats]:
    """Each pair's coupling, its error and its p-value (Ravikumar, Wainwright and Lafferty 2010).

    A node's logistic regression on the others has twice the couplings as its coefficients.
    """
    spins, p = nodes.spins(), nodes.model.p
    covariates = nodes.model.unpenalised[1:].T
    found = np.zeros((3, p, p))

    def regress(j: int) -> None:
        seen, others = ~nodes.missing[j], np.delete(np.arange(p), j)
        x, y = spins[others][:, seen].T, spins[j, seen]
        names = list(map(str, others))
        data = Dataset.from_arrays(x, y, covariates[seen], names, event=1, groups=False)
        fit = desparsified_lasso(data, method="classic", lam=lam, lam_nodewise=lam_nodewise)
        table = fit.table.reindex(names).fillna({"p_value": 1})
        found[:, j, others] = table[["estimate", "std_error", "p_value"]].to_numpy().T

    with work.stage("Regressing each variable on the others"):
        work.parallel_map(regress, range(p))
    one, other = found[:, nodes.first, nodes.second], found[:, nodes.second, nodes.first]
    coupling, error = (one[:2] + other[:2]) / 4
    return coupling, error, np.minimum(2 * np.minimum(one[2], other[2]), 1)
