"""Fill large arrays on all threads. Most of the time goes on the first touch of fresh memory."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from hdexplore import work

_CELLS = 1 << 17  # few enough to stay in the cache


def in_blocks(fill: Callable[[slice], None], target: NDArray[Any]) -> None:
    """Call `fill` on runs of the rows of `target`."""
    if target.size <= _CELLS:
        fill(slice(None))
    else:
        rows = len(target) * _CELLS // target.size
        work.parallel_map(fill, work.slices(len(target), rows), quiet=True)


def copy_into(target: NDArray[Any], source: NDArray[Any]) -> None:
    def fill(rows: slice) -> None:
        target[rows] = source[rows]

    in_blocks(fill, target)
