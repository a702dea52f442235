"""The singular value decomposition of a design."""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats
from hdexplore.data.design import Design

_NEGLIGIBLE = 1e-10
_WELL_CONDITIONED = 1e-6  # the ratio of the least eigenvalue to the largest


def left_singular(design: Design, removed: Floats) -> tuple[Floats, Floats]:
    """U (n, rank) and d in X = U diag(d) V', once the rows `removed` are projected out of X.

    The smaller of XX' and X'X gives them several times as fast as X does. But it loses half of the
    digits, so it serves only where the rank is plainly full.
    """
    basis = np.linalg.qr(removed.T)[0]
    rank, tall = min(design.p, design.n - len(removed)), design.p < design.n
    blocks = work.slices(design.p, max(2 * design.n, 2048))

    def apart(block: slice) -> Floats:
        columns = design.columns(block)
        return np.asarray(columns - columns @ basis @ basis.T)

    def gram(block: slice) -> Floats:
        rows = apart(block)
        return rows @ rows.T if tall else rows.T @ rows

    with work.stage(None, 0, 0.5):
        values, vectors = np.linalg.eigh(sum(work.parallel_results(gram, blocks)))
    if rank > 0 and values[-rank] > _WELL_CONDITIONED * max(values[-1], design.n):
        d, vectors = np.sqrt(values[::-1][:rank]), vectors[:, ::-1][:, :rank].copy()
        return apart(blocks[0]).T @ vectors / d if tall else vectors, d

    factor = np.empty((0, design.n))
    for done, block in enumerate(blocks):
        work.report(0.5 + done / (2 * len(blocks) + 1))
        factor = np.asarray(np.linalg.qr(np.vstack([factor, apart(block)]), mode="r"))
    _, d, ut = np.linalg.svd(factor, full_matrices=False)
    kept = d > _NEGLIGIBLE * max(d[0], np.sqrt(design.n))
    return ut[kept].T, d[kept]
