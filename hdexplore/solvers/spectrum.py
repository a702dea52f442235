"""The singular value decomposition of a design, from one pass over its columns."""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats
from hdexplore.data.design import Design

_NEGLIGIBLE = 1e-10


def left_singular(design: Design, removed: Floats) -> tuple[Floats, Floats]:
    """U (n, rank) and d in X = U diag(d) V', once the rows `removed` are projected out of X.

    Each block of columns updates a triangular factor. Forming XX' instead would lose half of the
    digits, and with them the rank.
    """
    basis = np.linalg.qr(removed.T)[0]
    factor, blocks = np.empty((0, design.n)), work.slices(design.p, max(4 * design.n, 2048))
    for done, block in enumerate(blocks):
        work.report(done / (len(blocks) + 1))
        columns = design.columns(block)
        stacked = np.vstack([factor, columns - columns @ basis @ basis.T])
        factor = np.asarray(np.linalg.qr(stacked, mode="r"))
    _, d, ut = np.linalg.svd(factor, full_matrices=False)
    kept = d > _NEGLIGIBLE * max(d[0], np.sqrt(design.n))
    return ut[kept].T, d[kept]
