"""Where calls are missing, and what the design holds in their place."""

import numpy as np
from scipy.sparse import csr_array

from hdexplore.arrays import Floats, Ints, kernel
from hdexplore.data.genotypes.fills import Fills, filled
from hdexplore.data.genotypes.panel import Genotypes


def filled_gaps(genotypes: Genotypes, block: slice) -> csr_array:
    """The design's values at the missing calls of a run of variants, a row for each variant."""
    panel, design = genotypes.panel, genotypes.design
    place = np.full(panel.calls.samples, -1)
    place[panel.rows[genotypes.rows]] = np.arange(design.n)
    variants = panel.columns[genotypes.columns[block]]
    parts = _gather(panel.fills, variants, place, design.center[block], design.scale[block])
    return csr_array(parts, (len(variants), design.n))


@kernel
def _gather(
    fills: Fills, variants: Ints, place: Ints, center: Floats, scale: Floats
) -> tuple[Floats, Ints, Ints]:
    most = 0
    for j in variants:
        most += fills.starts[j + 1] - fills.starts[j]
    values, samples = np.empty(most), np.empty(most, np.int64)
    starts, count = np.zeros(len(variants) + 1, np.int64), 0
    for k in range(len(variants)):
        for cell in range(fills.starts[variants[k]], fills.starts[variants[k] + 1]):
            row, copies = filled(fills.cells[cell])
            if place[row] >= 0:
                values[count], samples[count] = (copies - center[k]) / scale[k], place[row]
                count += 1
        starts[k + 1] = count
    return values[:count], samples[:count], starts
