"""Identical columns (|r| = 1), which no response can tell apart."""

from dataclasses import dataclass

import numpy as np

from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Design

_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Twins:
    """The distinct columns of a design, each standing for a set of identical ones."""

    design: Design
    """The first column of each set."""
    first: Ints
    """For each set, that column."""
    set_of: Ints
    """For each column, its set."""
    sign: Floats
    """For each column, its correlation with the first of its set."""

    def copies(self) -> dict[int, list[int]]:
        """The columns of each set that has more than one."""
        found: dict[int, list[int]] = {}
        for column in np.flatnonzero(np.bincount(self.set_of)[self.set_of] > 1).tolist():
            found.setdefault(int(self.set_of[column]), []).append(column)
        return found


def find_twins(design: Design) -> Twins:
    """Find the sets in one pass: identical columns agree on random projections, others do not."""
    first, set_of, sign = design.remember("twins", lambda: _sets(design))
    if len(first) == design.p:
        return Twins(design, first, set_of, sign)
    return Twins(design.remember("distinct", lambda: design.subset(first)), first, set_of, sign)


def _sets(design: Design) -> tuple[Ints, Ints, Floats]:
    directions = np.random.default_rng(0).normal(size=(3, design.n)) / np.sqrt(design.n)
    keys = design.products(directions)
    sign = np.where(keys[0] < 0, -1.0, 1.0)
    keys *= sign
    # Few columns share even the first key, and only those need sorting by all three.
    order = np.argsort(keys[0])
    close = np.diff(keys[0, order]) <= _TOLERANCE
    suspects = np.sort(order[np.append(close, False) | np.append(False, close)])
    label = np.zeros(len(suspects), np.int64)
    for key in keys[:, suspects] if len(suspects) else ():
        order = np.lexsort((key, label))
        apart = (np.diff(label[order]) != 0) | (np.diff(key[order]) > _TOLERANCE)
        label[order] = np.concatenate([[0], np.cumsum(apart)])
    leader = np.arange(design.p)
    leader[suspects] = suspects[np.unique(label, return_index=True)[1][label]]
    leading = leader == np.arange(design.p)
    return np.flatnonzero(leading), (np.cumsum(leading) - 1)[leader], sign * sign[leader]
