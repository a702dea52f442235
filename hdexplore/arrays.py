"""Array types, and the one way to compile a kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Seed = int | np.random.Generator

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a serial Numba kernel that releases the GIL.

    Kernels run side by side on the pool in `hdexplore.work`, because `prange` aborts the process
    when two threads call it. Sums may be reordered so that they vectorise; NaN and infinity keep
    their meaning.

    Callees are always inlined. Otherwise a process that compiles a kernel and one that loads it
    from the cache call differently optimised copies of them, and differ in the last digit.
    """
    compiler = numba.njit(
        nogil=True,
        forceinline=True,
        cache=True,
        fastmath={"reassoc", "contract", "nsz"},
        error_model="numpy",
    )
    return cast(_Function, compiler(function))
