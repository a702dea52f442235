"""Array types, and the one way to compile a kernel."""

import logging
from collections.abc import Callable
from functools import cache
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
    return _compiled(function, counted=True)


def inner(function: _Function) -> _Function:
    """A `kernel` that makes no array, and so need not count references to those it is given.

    The counts are atomic. In short loops they cost more than the arithmetic, and threads that share
    an array would contend for its count.
    """
    return _compiled(function, counted=False)


def section(function: _Function) -> _Function:
    """Part of an `inner` kernel, which is compiled as if it were written there.

    Any other callee is optimised on its own and again in each caller, which for a long one takes
    seconds.
    """
    return _compiled(function, counted=False, inline="always")


def _compiled(function: _Function, *, counted: bool, inline: str = "never") -> _Function:
    compiler = numba.njit(
        nogil=True,
        forceinline=True,
        fastmath={"reassoc", "contract", "nsz"},
        error_model="numpy",
        inline=inline,
        _nrt=counted,
    )
    compiled = compiler(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # Neither the package's folder nor the user's home can be written to.
        _warn_uncached()
    return cast(_Function, compiled)


@cache
def _warn_uncached() -> None:
    logging.getLogger(__name__).warning(
        "hdexplore has nowhere to keep its compiled kernels, so every start is slow. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )
