"""More rows like those of a table, from a factor model fitted to it.

A few factors carry what many columns share. What they leave of a column may still follow one
neighbour, as with linked SNPs or two probes of a gene, and that decides whether a variable can be
found alone. So each leftover also leans on the earlier leftover that is closest to it, if they are
closer than chance would make them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import DenseDesign

_MOST_FACTORS = 50
_REACH = 5_000  # columns back, within which a neighbour is sought
_COLUMNS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class FactorModel:
    """Column j is center + scale · (loadings'f + √uniqueness · e), with f and e standard normal.

    The leftover e of a column correlates by its `link` with that of its `parent`.
    """

    center: Floats
    scale: Floats
    loadings: Floats
    uniqueness: Floats
    parent: Ints
    link: Floats

    @classmethod
    def of(cls, values: Floats) -> "FactorModel":
        """From complete (n, p) values with no constant column."""
        design = DenseDesign(values)
        n, p, x = design.n, design.p, design.columns(slice(None))
        variances, vectors = np.linalg.eigh(x.T @ x / n if n <= p else x @ x.T / n)
        variances, vectors = variances[::-1], vectors[:, ::-1]
        # Independent columns give no variance above the edge of the Marchenko-Pastur law.
        beyond_chance = int(np.sum(variances > (1 + np.sqrt(p / n)) ** 2))
        count = min(beyond_chance, n // 4, _MOST_FACTORS)
        scores = vectors[:, :count] if n <= p else x.T @ vectors[:, :count]
        scores = scores / np.linalg.norm(scores, axis=0)
        fitted = x @ scores
        # Each component has also caught its share of the noise (Tipping and Bishop 1999).
        noise = variances[count:].sum() / max(min(n - 1, p) - count, 1)
        loadings = fitted * np.sqrt(np.maximum(1 - noise / variances[:count], 0) / n)
        uniqueness = np.maximum(1 - np.square(loadings).sum(axis=1), 0)
        parent, link = _neighbours(x - fitted @ scores.T, n - count - 3)
        return cls(design.center, design.scale, loadings.T, uniqueness, parent, link)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """`count` new rows."""
        factors = rng.standard_normal((count, len(self.loadings)))
        left = rng.standard_normal((len(self.link), count)) * np.sqrt(1 - self.link**2)[:, None]
        for j in np.flatnonzero(self.link).tolist():
            left[j] += self.link[j] * left[self.parent[j]]
        standard = factors @ self.loadings + left.T * np.sqrt(self.uniqueness)
        return np.asarray(self.center + self.scale * standard)


def _neighbours(left: Floats, freedom: int) -> tuple[Ints, Floats]:
    """For each row, the earlier one that correlates most with it, and by how much; else 0."""
    p = len(left)
    left = left / np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-300)
    parent, link = np.zeros(p, np.int64), np.zeros(p)
    for part in work.slices(p, _COLUMNS_AT_ONCE):
        first = max(part.start - _REACH, 0)
        earlier = np.tril(left[part] @ left[first : part.stop].T, part.start - first - 1)
        best = abs(earlier).argmax(axis=1)
        parent[part], link[part] = first + best, earlier[np.arange(len(best)), best]
        work.report(part.stop / p)
    # By Fisher's z, one column in twenty passes this by chance.
    chance = np.tanh(-ndtri(0.025 / np.clip(np.arange(p), 1, _REACH)) / np.sqrt(freedom))
    link[abs(link) < chance] = 0
    return parent, np.where(abs(link) > 1 - 1e-10, np.sign(link), link)
