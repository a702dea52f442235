"""Nodewise regressions on the curvature of Cox's likelihood (Fang, Ning and Liu 2017)."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from hdexplore.arrays import Floats, Ints, Singles
from hdexplore.data.design import Design
from hdexplore.methods.lasso.nodewise import Nodewise
from hdexplore.methods.model import Model
from hdexplore.methods.subsample import HELD_CELLS
from hdexplore.methods.survival import Hazards


def hessian_residuals(model: Model, near: Hazards, columns: Ints, lam: float) -> Floats:
    """For each column, in any unit, what is left of it after the Lasso on X'MX."""
    design, covariates = _Rooted(model.design, near), _Rooted(model.covariates, near)
    nodewise = Nodewise.of(Model(design, np.zeros(design.n), covariates, False))
    fits = nodewise.fit(columns, lam)[1]
    used, place = np.unique(fits.columns, return_inverse=True)
    starts = np.append(fits.starts[:, 0], len(place))
    others = csr_array(
        (fits.values / design.scale[fits.columns], place, starts), (len(columns), len(used))
    )
    z = model.design.columns(columns) / (design.scale * nodewise.spread)[columns, None]
    z -= others @ model.design.columns(used)
    z -= fits.unpenalised[:, 0, 1:] / covariates.scale @ model.covariates.columns(slice(None))
    return np.asarray(z)


class _Rooted(Design):
    """M^½X, standardised. A column that varies in no risk set becomes zero."""

    def __init__(self, whole: Design, near: Hazards) -> None:
        self._whole, self._near = whole, near
        n = near.root(np.empty((0, whole.n))).shape[1]
        parts = [near.information(whole.columns(block)) / n for block in whole.blocks()]
        variance = np.concatenate([np.empty(0), *parts])
        super().__init__(
            n, np.zeros(whole.p), np.sqrt(np.where(variance > 1e-12, variance, np.inf))
        )

    def columns(self, index: Ints | slice) -> Floats:
        return self._near.root(self._whole.columns(index)) / self.scale[index, None]

    def rough_columns(self, index: Ints | slice) -> Singles:
        return self._held[index] if self.n * self.p <= HELD_CELLS else super().rough_columns(index)

    @cached_property
    def _held(self) -> Singles:
        return super().rough_columns(slice(None))
