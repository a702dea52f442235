"""Array types, and the one way to compile a kernel."""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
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
    name = function.__qualname__
    try:
        # Numba names the cache after the function, and checks it against that one file alone.
        function.__qualname__ = f"{name}.{_borrowed(function.__module__)}"
        compiled.enable_caching()
    except RuntimeError:  # Neither the package's folder nor the user's home can be written to.
        _warn_uncached()
    finally:
        function.__qualname__ = name
    return cast(_Function, compiled)


@cache
def _borrowed(module: str) -> str:
    """A digest of what a module's kernels take in from other files: kernels, numbers, options."""
    values = list(vars(sys.modules[module]).values())
    within = [v for value in values if isinstance(value, ModuleType) for v in vars(value).values()]
    compiled = (value for value in values + within if type(value).__module__.startswith("numba."))
    homes = {getattr(value, "__module__", module) for value in compiled} - {module}
    digest = hashlib.sha256(repr([v for v in values if type(v) in (int, float)]).encode())
    digest.update(Path(__file__).read_bytes())
    for home in sorted(home for home in homes if not home.startswith("numba.")):
        digest.update(Path(str(sys.modules[home].__file__)).read_bytes() + _borrowed(home).encode())
    return digest.hexdigest()[:8]


@cache
def _warn_uncached() -> None:
    logging.getLogger(__name__).warning(
        "hdexplore has nowhere to keep its compiled kernels, so every start is slow. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )
