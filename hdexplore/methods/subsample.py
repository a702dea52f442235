"""A model on some of its samples, for methods whose fits cannot be told apart by weights alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdexplore.arrays import Floats, Ints, Singles
from hdexplore.data.design import Design
from hdexplore.methods.model import Model

HELD_CELLS = 1 << 24


def on_rows(model: Model, rows: Ints) -> Model:
    design, covariates = Subsample(model.design, rows), Subsample(model.covariates, rows)
    part = Model(design, model.y[rows], covariates, model.logistic)
    return part.of_times(model.survival.on(rows)) if model.survival else part


class Subsample(Design):
    """Some rows of a design, standardised afresh. A column that is constant there becomes zero.

    `center` and `scale` are in the units of the whole design's standardised columns.
    """

    def __init__(self, whole: Design, rows: Ints) -> None:
        weights = np.bincount(rows, minlength=whole.n)[None] / len(rows)
        mean = whole.products(weights)[0]
        variance = whole.products(weights, squared=True)[0] - mean**2
        super().__init__(len(rows), mean, np.sqrt(np.where(variance > 1e-12, variance, np.inf)))
        self._whole, self._rows = whole, rows
        self._held: tuple[Floats, Singles] | None = None
        if self.n * self.p <= HELD_CELLS:
            columns = self.columns(slice(None))
            self._held = columns, columns.astype(np.float32)

    def columns(self, index: Ints | slice) -> Floats:
        if self._held:
            return self._held[0][index]
        columns = self._whole.columns(index).take(self._rows, axis=1)
        columns -= self.center[index, None]
        columns /= self.scale[index, None]
        return columns

    def rough_columns(self, index: Ints | slice) -> Singles:
        return self._held[1][index] if self._held else super().rough_columns(index)

    def products(self, vectors: NDArray[Any], *, squared: bool = False) -> NDArray[Any]:
        if self._held:
            return super().products(vectors, squared=squared)
        # Gathering the rows of every column costs far more than multiplying the others by zero.
        padded = np.zeros((len(vectors), self._whole.n), vectors.dtype)
        padded[:, self._rows] = vectors
        shift = np.outer(vectors.sum(axis=1), self.center)
        sums = self._whole.products(padded) - shift
        if squared:
            sums = self._whole.products(padded, squared=True) - (2 * sums + shift) * self.center
        return np.asarray(sums / self.scale ** (1 + squared), vectors.dtype)
