"""Times one Python peer on the arrays that peers.py has written to a folder.

Prints the package's version and the seconds, or nothing if the package is not installed or has no
path for a binary response. It does not import hdexplore, because the peers may need an environment
with an older NumPy.
"""

import sys
import warnings
from collections.abc import Callable
from importlib import import_module, metadata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.timing import median_seconds

Floats = NDArray[np.float64]

LAMBDA_NODEWISE = 0.05


def _scikit_learn(x: Floats, y: Floats) -> object:
    return import_module("sklearn.linear_model").lasso_path(x, y, alphas=_grid(x, y))


def _celer(x: Floats, y: Floats) -> object:
    return import_module("celer").celer_path(x, y, "lasso", alphas=_grid(x, y))


def _adelie(x: Floats, y: Floats) -> object:
    adelie = import_module("adelie")
    # By default it would stop once 90% of the variance is explained, short of the whole path.
    family = adelie.glm.binomial if _is_binary(y) else adelie.glm.gaussian
    return adelie.grpnet(x, family(y), lmda_path=_grid(x, y), early_exit=False, progress_bar=False)


def _hidimstat(x: Floats, y: Floats) -> object:
    nodewise = import_module("sklearn.linear_model").Lasso(alpha=LAMBDA_NODEWISE)
    method = import_module("hidimstat").DesparsifiedLasso(model_x=nodewise, random_state=0)
    return method.fit(x, y).importance()


PEERS: dict[str, Callable[[Floats, Floats], object]] = {
    "scikit-learn": _scikit_learn,
    "celer": _celer,
    "adelie": _adelie,
    "hidimstat": _hidimstat,
}


def _grid(x: Floats, y: Floats) -> Floats:
    """The default grid of hdexplore and of glmnet."""
    least = 1e-4 if len(y) > x.shape[1] else 1e-2
    return np.asarray(np.abs(y @ x).max() / len(y) * np.geomspace(1, least, 100))


def _is_binary(y: Floats) -> bool:
    return bool(np.isin(y, (0, 1)).all())


def main(peer: str, folder: Path) -> None:
    try:
        version = metadata.version(peer)
    except metadata.PackageNotFoundError:
        return
    y = np.fromfile(folder / "y")
    if _is_binary(y) and peer != "adelie":
        return
    x = np.fromfile(folder / "x").reshape(len(y), -1)
    # The peers get their input standardised and in the order they prefer, outside their time.
    x, y = (
        np.asfortranarray((x - x.mean(axis=0)) / x.std(axis=0)),
        y - y.mean() * (not _is_binary(y)),
    )
    warnings.simplefilter("ignore")
    print("\n", version, median_seconds(lambda: PEERS[peer](x, y)))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
