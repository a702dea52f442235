"""Clustering by canonical correlation (Bühlmann, Rütimann, van de Geer and Zhang 2013).

The two clusters with the largest canonical correlation merge. A merge can only raise a cluster's
correlation with the others, so it is enough to know each cluster's best partner, and no p x p
matrix is needed.
"""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Design
from hdexplore.data.neighbours import nearest_columns
from hdexplore.solvers.linkage import finish_linkage

_NEGLIGIBLE = 1e-7


def canonical_linkage(design: Design, leaf_of: Ints) -> tuple[Ints, Floats]:
    """As `average_linkage`, at heights 1 - ρ² that are raised where they would fall.

    Once two clusters together have more dimensions than the samples, their canonical correlation
    is 1 whatever the data. From there on, the clusters are joined by average linkage.
    """
    clusters = _Clusters(design, leaf_of)
    pairs: list[tuple[int, int]] = []
    heights: list[float] = []
    merges = int(leaf_of.max())
    with work.stage(None, 0.1, 0.9):
        while len(pairs) < merges:
            work.report(max(len(pairs) / merges, (clusters.widest / design.n) ** 2))
            one = int(clusters.strength.argmax())
            other = int(clusters.partner[one])
            if len(clusters.basis(one)) + len(clusters.basis(other)) >= design.n:
                break
            pairs.append((one, other))
            heights.append(max(1 - clusters.strength[one], 0.0))
            clusters.merge(one, other)
    with work.stage(None, 0.9, 1):
        lowest = np.array(pairs, np.int64).reshape(-1, 2), np.array(heights, np.float64)
        return finish_linkage(design, leaf_of, lowest)


class _Clusters:
    """Clusters, each known by one of its columns, with its best partner and their ρ²."""

    def __init__(self, design: Design, leaf_of: Ints) -> None:
        self._units = design.columns(slice(None)) / np.sqrt(design.n)
        self._bases: dict[int, Floats] = {}
        self._reach: dict[int, Floats] = {}  # the R² of every column on a basis
        self._alive = np.ones(design.p, np.bool_)
        self.widest = 1
        self.partner, self.strength = np.zeros(design.p, np.int64), np.full(design.p, -1.0)
        if design.p > 1:
            with work.stage(None, 0, 0.1):
                self.partner = nearest_columns(design, np.arange(design.p), 1)[0][:, 0]
            self.strength = np.einsum("jn,jn->j", self._units, self._units[self.partner]) ** 2
        first = np.unique(leaf_of, return_index=True)[1][leaf_of]
        for column in np.flatnonzero(first != np.arange(design.p)).tolist():
            self.merge(int(first[column]), column)

    def basis(self, cluster: int) -> Floats:
        """Orthonormal rows that span the cluster."""
        return self._bases.get(cluster, self._units[[cluster]])

    def merge(self, kept: int, gone: int) -> None:
        wide, narrow = sorted((kept, gone), key=lambda cluster: -len(self.basis(cluster)))
        basis, extra = self.basis(wide), self.basis(narrow)
        reach = self._reach[wide] if wide in self._reach else np.square(self._units @ basis[0])
        for _ in range(2):  # The second pass removes the rounding error of the first.
            extra = extra - extra @ basis.T @ basis
        _, sizes, rows = np.linalg.svd(extra, full_matrices=False)
        extra = rows[sizes > _NEGLIGIBLE]
        for cluster in (kept, gone):
            self._bases.pop(cluster, None)
            self._reach.pop(cluster, None)
        basis, reach = np.vstack([basis, extra]), reach + np.square(self._units @ extra.T).sum(1)

        self._alive[gone] = False
        strength = np.where(self._alive, reach, -1.0)
        strength[kept] = -1
        for cluster, other in self._bases.items():
            cross = other @ basis.T if len(other) < len(basis) else basis @ other.T
            strength[cluster] = np.linalg.eigvalsh(cross @ cross.T)[-1]
        closer = (strength > self.strength) | (self.partner == kept) | (self.partner == gone)
        self.partner[closer], self.strength[closer] = kept, strength[closer]
        self.partner[kept], self.strength[kept] = strength.argmax(), strength.max()
        self.strength[gone] = -1
        self._bases[kept], self._reach[kept] = basis, reach
        self.widest = max(self.widest, len(basis))
