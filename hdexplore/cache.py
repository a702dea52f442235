"""A store of results with a budget in bytes."""

import gc
import mmap
import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_MANY_NAMES = 1000
_SAMPLED_NAMES = 100
_ATOMS = (str, float, int, bytes)
_TABLES = (pd.DataFrame, pd.Series, pd.Index)


class Cache:
    """Keeps the most recently used values that fit in `budget` bytes and `entries` places.

    What several values share, such as their data set, is counted once. Values grow after they are
    stored (a design remembers its tree), so `trim` weighs them all afresh, and the cap on entries
    keeps that quick.
    """

    def __init__(self, budget: int, entries: int = 500) -> None:
        self._budget = budget
        self._entries = entries
        self._values: OrderedDict[Hashable, object] = OrderedDict()
        self._lock = threading.Lock()

    def __getitem__(self, key: Hashable) -> object:
        with self._lock:
            self._values.move_to_end(key)
            return self._values[key]

    def __setitem__(self, key: Hashable, value: object) -> None:
        with self._lock:
            self._values[key] = value
            self._values.move_to_end(key)

    def clear(self) -> None:
        with self._lock:
            self._values.clear()

    def trim(self) -> None:
        """Drop the least recently used values until the rest fit."""
        with self._lock:
            newest_first = list(reversed(self._values.items()))
        counted: dict[int, object] = {}
        total = kept = 0
        dropped = []
        for key, value in newest_first:
            size = weigh(value, counted) if total <= self._budget else 0
            if size > self._budget and kept == 0:  # It can never fit, so it displaces nothing.
                counted.clear()
                dropped.append(key)
                continue
            total += size
            kept += 1
            if total > self._budget or kept > self._entries:
                dropped.append(key)
        with self._lock:
            for key in dropped:
                self._values.pop(key, None)


def weigh(value: object, counted: dict[int, object]) -> int:
    """The bytes that `value` keeps alive, leaving out the objects in `counted` and adding its own.

    `counted` holds the objects as well as their ids, so that no id is reused meanwhile.
    """
    total = 0
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if id(item) in counted:
            continue
        counted[id(item)] = item
        if isinstance(item, _ATOMS):
            total += sys.getsizeof(item)
        elif isinstance(item, np.ndarray):
            if isinstance(item.base, np.ndarray):
                waiting.append(item.base)
            elif not isinstance(item.base, mmap.mmap):  # A mapped file is the system's to evict.
                total += item.nbytes
                if item.dtype == object:
                    total += (size := _weigh_names(item.ravel()))
                    waiting.extend(() if size else item.flat)
        elif isinstance(item, (tuple, list)) and (size := _weigh_names(item)):
            total += sys.getsizeof(item) + size
        elif isinstance(item, _TABLES):
            waiting.extend(gc.get_referents(item))  # Their own figure would count arrays twice.
        elif isinstance(item, FunctionType):
            waiting.append(item.__closure__)
        elif not isinstance(item, (type, ModuleType)):
            total += sys.getsizeof(item)
            waiting.extend(gc.get_referents(item))
    return total


def _weigh_names(items: Sequence[object] | NDArray[Any]) -> int:
    """The bytes of a genome's worth of names, from a sample of them. Anything else gives 0."""
    if len(items) <= _MANY_NAMES:
        return 0
    sample = items[:: len(items) // _SAMPLED_NAMES]
    if not all(isinstance(item, str) for item in sample):
        return 0
    return sum(map(sys.getsizeof, sample)) * len(items) // len(sample)
