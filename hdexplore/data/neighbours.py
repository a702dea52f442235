"""The columns that are most correlated with given ones, found without a p x p matrix."""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Ints, Singles, kernel
from hdexplore.data.design import Design

_PRODUCT_CELLS = 1 << 22


def nearest_columns(design: Design, columns: Ints, count: int) -> tuple[Ints, Singles]:
    """For each of `columns`, the `count` others with the largest |r|, best first, and that |r|."""
    count = min(count, design.p - 1)
    index = np.zeros((len(columns), count), np.int64)
    strength = np.full((len(columns), count), -1, np.float32)

    def search(part: slice) -> None:
        products = design.products(design.rough_columns(columns[part]))
        _keep_largest(products, columns[part], index[part], strength[part])

    if count:
        work.parallel_map(search, work.slices(len(columns), max(64, _PRODUCT_CELLS // design.p)))
    return index, strength / np.float32(design.n)


@kernel
def _keep_largest(products: Singles, own: Ints, index: Ints, strength: Singles) -> None:
    last = index.shape[1] - 1
    for row in range(len(products)):
        for j in range(products.shape[1]):
            value = abs(products[row, j])
            if value > strength[row, last] and j != own[row]:
                place = last
                while place > 0 and strength[row, place - 1] < value:
                    strength[row, place] = strength[row, place - 1]
                    index[row, place] = index[row, place - 1]
                    place -= 1
                strength[row, place] = value
                index[row, place] = j
