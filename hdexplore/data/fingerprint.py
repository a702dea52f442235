"""What tells a data set from any other, in files that outlive a release."""

import hashlib
import json

import numpy as np

from hdexplore import work
from hdexplore.data.dataset import Dataset

_ROWS_AT_ONCE = 256


def digest(data: Dataset) -> str:
    """A SHA-256 hash of the names and numbers that are analysed, the same in every release.

    `Dataset.digest` is a key for caches, and changes whenever a data set learns something new.
    """
    groups = None if data.groups is None else data.groups.tolist()
    labels = [data.n, data.family, data.names, list(data.covariates.columns), groups]
    labels += [data.ties] if data.ties else []
    whole = hashlib.sha256(json.dumps(labels).encode())
    # Principal components follow from the calls, and their last digits differ between machines.
    tables = [data.y, data.own_covariates.to_numpy(np.float64)]
    tables += [] if data.status is None else [data.status]
    if data.genotypes is None:
        tables.append(np.asarray(data.values))
    else:
        whole.update(data.genotypes.digest.encode())
    for table in tables:
        for rows in work.slices(data.n, _ROWS_AT_ONCE):
            cells = table[rows] + 0.0  # Zero and NaN each have more than one spelling in bits.
            cells[np.isnan(cells)] = np.nan
            whole.update(cells.astype("<f8").tobytes())
    return f"sha256:{whole.hexdigest()}"


def joint_digest(digests: list[str]) -> str:
    """One `digest` for the data sets of several responses."""
    return f"sha256:{hashlib.sha256(' '.join(digests).encode()).hexdigest()}"
