"""The columns that are most correlated with given ones, found without a p x p matrix."""

from collections.abc import Iterator

import numpy as np

from hdexplore import work
from hdexplore.arrays import Ints, Singles, kernel
from hdexplore.data.design import Design

EXHAUSTIVE_COLUMNS = 25_000
"""Beyond this, comparing every pair would outweigh all other work."""

_PRODUCT_CELLS = 1 << 22
_BLOCK, _SHUFFLES = 384, 8
_KEYS, _DIRECTIONS = 3, 24


def nearest_columns(design: Design, columns: Ints, count: int) -> tuple[Ints, Singles]:
    """For each of `columns`, the `count` others with the largest |r|, best first, and that |r|.

    If there are very many pairs, only likely ones are compared, and weak neighbours are missed.
    """
    count, everything = min(count, design.p - 1), np.arange(design.p)
    exhaustive = len(columns) * design.p <= EXHAUSTIVE_COLUMNS**2
    own = columns if exhaustive else everything
    index, strength = np.zeros((len(own), count), np.int64), np.full((len(own), count), -1, "f4")

    def search(part: slice) -> None:
        products = design.products(design.rough_columns(columns[part]))
        _keep_largest(products, np.arange(part.start, part.stop), own, everything, index, strength)

    def search_block(block: Ints) -> None:
        x = design.rough_columns(block)
        _keep_largest(x @ x.T, block, own, block, index, strength)

    if exhaustive:
        parts = work.slices(len(columns) if count else 0, max(64, _PRODUCT_CELLS // design.p))
        work.parallel_map(search, parts)
        return index, strength / np.float32(design.n)
    for turn, blocks in enumerate(_likely_blocks(design)):
        with work.stage(None, turn / (_SHUFFLES + 2), (turn + 1) / (_SHUFFLES + 2)):
            work.parallel_map(search_block, blocks)
    return index[columns], strength[columns] / np.float32(design.n)


def _likely_blocks(design: Design) -> Iterator[list[Ints]]:
    """Ways to cut the columns into blocks that tend to keep correlated ones together.

    Two follow the table's order, as markers and spectra do. The others sort by the random
    directions to which a column is closest (Andoni et al. 2015).
    """
    cuts, rng = np.arange(_BLOCK, design.p, _BLOCK), np.random.default_rng(0)
    yield np.split(np.arange(design.p), cuts)
    yield np.split(np.arange(design.p), cuts - _BLOCK // 2)
    for _ in range(_SHUFFLES):
        directions = rng.normal(size=(_KEYS * _DIRECTIONS, design.n)).astype(np.float32)
        keys = abs(design.products(directions)).reshape(_KEYS, _DIRECTIONS, -1).argmax(axis=1)
        yield np.split(np.argsort(_DIRECTIONS ** np.arange(_KEYS) @ keys, kind="stable"), cuts)


@kernel
def _keep_largest(
    products: Singles, rows: Ints, own: Ints, others: Ints, index: Ints, strength: Singles
) -> None:
    """Merge products, of columns `own[rows]` by columns `others`, into those rows' best so far."""
    last = index.shape[1] - 1
    for k in range(len(rows)):
        best, sizes, column = index[rows[k]], strength[rows[k]], own[rows[k]]
        for j in range(len(others)):
            value = abs(products[k, j])
            if value <= sizes[last] or others[j] == column:
                continue
            known = False
            for place in range(last + 1):
                known |= best[place] == others[j] and sizes[place] >= 0
            if not known:
                place = last
                while place > 0 and sizes[place - 1] < value:
                    sizes[place], best[place] = sizes[place - 1], best[place - 1]
                    place -= 1
                sizes[place], best[place] = value, others[j]
