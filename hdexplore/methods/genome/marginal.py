"""The marginal scan: each variable tested on its own, with the covariates, as PLINK does."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import chdtri, log_ndtr, stdtr

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.genotypes.gaps import filled_gaps
from hdexplore.data.wording import counted
from hdexplore.display import Displayable
from hdexplore.methods.model import Model, checked_share
from hdexplore.methods.survival import Cox
from hdexplore.solvers.logistic import logistic_fits

_EXACT_CELLS = 20_000_000
_FEWEST_EXACT = 1000
_COX_CELLS, _FEWEST_COX = 500_000, 200
_FIT_CELLS = 1 << 17
_TESTS = ("t", "score", "Wald", "Firth", "likelihood ratio")
_COLLINEAR = 1e-8
_MEDIAN_CHI_SQUARE = float(chdtri(1, 0.5))


@dataclass(frozen=True, eq=False, repr=False)
class MarginalScan(Displayable):
    """A test of each variable that allows for the covariates, and for no other variable.

    Attributes:
        table: A row per variable: the samples `n` in which it is not missing, `estimate`,
            `std_error`, `p_value`, `neg_log10_p`, which does not underflow, and the `test`: "t",
            "Wald", "Firth", "likelihood ratio" or "score". Genotypes add `chromosome`, `position`,
            the `counted` allele, to which the estimate belongs, and the `other`.
        inflation: The median statistic over its median under chance, λ of genomic control.
        inflation_before: The same without the covariates for population structure, if any.
    """

    data: Dataset
    table: pd.DataFrame
    inflation: float
    inflation_before: float | None

    def __repr__(self) -> str:
        strongest = self.table.nlargest(10, "neg_log10_p").drop(columns=["neg_log10_p", "test"])
        return (
            f"MarginalScan of {counted(len(self.table), 'variable')}, inflation factor "
            f"{self.inflation:.3g}. The strongest:\n"
            + strongest.to_string(float_format="{:.3g}".format)
        )

    def threshold(self, alpha: float = 0.05) -> float:
        """Bonferroni's bound on a p-value, which is 5e-8 for a million variables."""
        return checked_share(alpha, "α") / len(self.table)

    def hits(self, alpha: float = 0.05) -> pd.DataFrame:
        """The rows of the table that pass `threshold`."""
        return self.table[self.table["p_value"] <= self.threshold(alpha)]


def marginal_scan(
    data: Dataset, *, exact: bool = False, progress: work.Progress | None = None
) -> MarginalScan:
    """Regress the response on the covariates and one variable at a time.

    A sample is left out for each variable that it lacks. Samples count as independent, even if the
    data have groups. A hit may be a mere neighbour of a cause: `hierarchical_test` can tell.

    Args:
        exact: Whether to fit a logistic regression for every variable. By default a score test
            ranks them and the strongest are fitted, as many as make 20 million cells and at least
            1,000. For Cox regressions these are 500,000 and 200. A linear scan is always exact.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=200, active=1, design="independent")
    >>> marginal_scan(data).table["p_value"].idxmin() == data.truth.abs().idxmax()
    True
    """
    with work.running(progress):
        model = Model.of(data)
        null = _Null.of(model)
        scanned = 0.5 if model.likelihood else 0.9
        with work.stage("Testing each variable on its own", 0, scanned):
            n, score, information, squares = _sums(data, null)
        estimate, error = score / information, 1 / np.sqrt(information)
        test = np.full(data.p, model.likelihood is not None, np.int8)
        if model.likelihood:
            cells, fewest = (
                (_COX_CELLS, _FEWEST_COX) if model.survival else (_EXACT_CELLS, _FEWEST_EXACT)
            )
            count = data.p if exact else max(cells // data.n, fewest)
            ranked = np.argsort(-abs(estimate / error), kind="stable")[:count]
            chosen = np.sort(ranked[np.isfinite(estimate[ranked])])
            with work.stage("Fitting the strongest variables", scanned, 0.9):
                statistic = estimate / error
                if model.survival:
                    fits = _cox_fits(data, model.survival, model.unpenalised, chosen)
                    (estimate[chosen], error[chosen], statistic[chosen]), test[chosen] = fits, 4
                else:
                    slopes, errors, firth = _fits(data, null, chosen, estimate[chosen])
                    estimate[chosen], error[chosen] = slopes, errors
                    statistic[chosen], test[chosen] = slopes / errors, 2 + firth
            log_p = _normal_tail(statistic)
        else:
            freedom = np.where(n > model.u + 1, n - model.u - 1, np.nan)
            error *= np.sqrt(np.maximum(squares - score * estimate, 1e-16 * squares) / freedom)
            log_p = _t_tail(estimate / error, freedom)
        with work.stage("Measuring the inflation", 0.9, 1):
            before = _inflation_before(data, model.y)
    columns = {
        "n": n.astype(np.int32),
        "estimate": estimate / data.design.scale,
        "std_error": error / data.design.scale,
        "p_value": np.exp(log_p),
        "neg_log10_p": abs(log_p) / np.log(10),
        "test": pd.Categorical.from_codes(test, pd.Index(_TESTS)),
    }
    if data.variants is None:
        table = pd.DataFrame(columns, pd.Index(data.names))
    else:
        table = data.variants[["chromosome", "position", "counted", "other"]].assign(**columns)
    inflation = _inflation(float(chdtri(1, table["p_value"].median())))
    return MarginalScan(data, table.rename_axis("variable"), inflation, before)


@dataclass(frozen=True)
class _Null:
    """The fit on the covariates alone. `basis` spans them, and is orthonormal under `weights`."""

    residual: Floats
    weights: Floats
    basis: Floats
    weighted: bool

    @classmethod
    def of(cls, model: Model) -> "_Null":
        residual = model.null_residual()
        mean = (model.y - residual).clip(1e-12, 1 - 1e-12)
        weights = mean * (1 - mean) if model.logistic else np.ones(model.n)
        if model.survival:  # The expected events, with the baseline hazard taken as known.
            weights = np.maximum(model.survival.status - residual, 1e-12)
        root = np.sqrt(weights)
        basis = np.linalg.qr((model.unpenalised * root).T)[0].T / root
        # One more Newton step, as the formulas below take the covariates' score to be zero.
        residual = residual - weights * (basis @ residual @ basis)
        return cls(residual, weights, basis, model.likelihood is not None)


def _sums(data: Dataset, null: _Null) -> tuple[Ints, Floats, Floats, Floats]:
    """For each variable: its samples, x'r, x'Wx and r'r, with the covariates projected out.

    The design has its missing cells filled. What they add to each product is taken off again, and
    the projection is made anew on the samples that remain.
    """
    design, (k, n) = data.design, null.basis.shape
    vectors = np.vstack([null.residual, null.basis * null.weights])
    with work.stage(None, 0, 0.5):
        products = design.products(vectors).T
    with work.stage(None, 0.5, 0.7):
        whole = design.products(null.weights[None], squared=True)[0] if null.weighted else n
    information = whole - np.einsum("ij,ij->i", products[:, 1:], products[:, 1:])
    score, counts = products[:, 0].copy(), np.full(data.p, n)
    squares = np.full(data.p, null.residual @ null.residual)
    outer = (null.basis[:, None] * vectors).reshape(-1, n)
    of_sample = np.vstack([null.residual**2, outer]).T.copy()

    def leave_out_gaps(block: slice) -> None:
        fills = _gaps(data, block)
        (some,) = np.diff(fills.indptr).nonzero()
        fills, at = fills[some], block.start + some
        lost = csr_array((np.ones(fills.nnz), fills.indices, fills.indptr), fills.shape) @ of_sample
        lost_outer = lost[:, 1:].reshape(len(at), k, k + 1)
        left = products[at] - fills @ vectors.T
        sides = np.stack([left[:, 1:], -lost_outer[:, :, 0]], axis=2)
        gram = (1 + 1e-12) * np.eye(k) - lost_outer[:, :, 1:]
        explained = sides.transpose(0, 2, 1) @ np.linalg.solve(gram, sides)
        information[at] += np.sum(products[at, 1:] ** 2, axis=1) - fills.power(2) @ null.weights
        information[at] -= explained[:, 0, 0]
        score[at] = left[:, 0] - explained[:, 0, 1]
        squares[at] -= lost[:, 0] + explained[:, 1, 1]
        counts[at] -= np.diff(fills.indptr)

    with work.stage(None, 0.7, 1):
        work.parallel_map(leave_out_gaps, work.slices(data.p, 4096))
    information[information < _COLLINEAR * null.weights.sum()] = np.nan
    return counts, score, information, squares


def _gaps(data: Dataset, block: slice) -> csr_array:
    """The standardised fills of a run of variables, stored exactly where a cell is missing."""
    if data.genotypes is not None:
        return filled_gaps(data.genotypes, block)
    rows, samples = np.nonzero(np.isnan(data.values[:, block]).T)
    starts = np.searchsorted(rows, np.arange(block.stop - block.start + 1))
    fills = data.design.columns(block)[rows, samples]
    return csr_array((fills, samples, starts), (block.stop - block.start, data.n))


def _fits(data: Dataset, null: _Null, columns: Ints, guess: Floats) -> tuple[Floats, Floats, Ints]:
    mean = (data.y - null.residual).clip(1e-12, 1 - 1e-12)
    offset = np.log(mean / (1 - mean))

    def fit(part: slice) -> Floats:
        x = data.design.columns(columns[part])
        present = ~np.isnan(data.values[:, columns[part]]).T
        x = x - (x @ (null.basis * null.weights).T) @ null.basis
        return np.array(logistic_fits(x, present, null.basis, data.y, offset, guess[part]))

    parts = work.parallel_map(fit, work.slices(len(columns), _FIT_CELLS // data.n))
    slopes, errors, firth = np.hstack([np.empty((3, 0)), *parts])
    return slopes, errors, firth.astype(np.int64)


def _cox_fits(data: Dataset, cox: Cox, unpenalised: Floats, columns: Ints) -> Floats:
    """Estimates, errors and roots of the likelihood ratio. Wald's test fails on rare variants."""

    def without(rows: Ints) -> tuple[Cox, float]:
        part = cox.on(rows)
        return part, part.fit(unpenalised[:, rows], _COLLINEAR)[1].deviance

    complete = without(np.arange(data.n))

    def fit(column: Ints) -> tuple[float, float, float]:
        rows = np.flatnonzero(~np.isnan(data.values[:, column]))
        if not cox.status[rows].any():
            return np.nan, np.nan, np.nan
        part, deviance = complete if len(rows) == data.n else without(rows)
        x = np.vstack([unpenalised, data.design.columns(column)])[:, rows]
        coef, near = part.fit(x, _COLLINEAR)
        variance = np.linalg.inv(near.weigh(x) @ x.T + _COLLINEAR * np.eye(len(x)))[-1, -1]
        return coef[-1], np.sqrt(variance), np.sqrt(max(deviance - near.deviance, 0))

    return np.reshape(work.parallel_map(fit, list(columns[:, None])), (-1, 3)).T


def _normal_tail(z: Floats) -> Floats:
    """The logarithm of the two-sided p-value."""
    return np.asarray(np.log(2) + log_ndtr(-abs(z)))


def _t_tail(t: Floats, freedom: Floats) -> Floats:
    """The same under Student's law. Where that underflows, Wallace's (1959) normal score serves."""
    p_value = 2 * stdtr(freedom, -abs(t))
    far = _normal_tail(np.sqrt((freedom - 0.5) * np.log1p(t**2 / freedom)))
    np.log(p_value, out=far, where=p_value > 1e-300)
    return far


def _inflation(median_statistic: float) -> float:
    return median_statistic / _MEDIAN_CHI_SQUARE


def _inflation_before(data: Dataset, y: Floats) -> float | None:
    """By the trend test of Devlin and Roeder (1999), with the user's own covariates only."""
    if not data.components:
        return None
    basis = np.linalg.qr(np.column_stack([np.ones(data.n), data.own_covariates]))[0].T
    residual = y - basis @ y @ basis
    products = data.design.products(np.vstack([residual, basis[1:]]))
    information = np.maximum(data.n - np.sum(products[1:] ** 2, axis=0), _COLLINEAR)
    variance = residual @ residual / (data.n - len(basis))
    return _inflation(float(np.median(products[0] ** 2 / information)) / variance)
