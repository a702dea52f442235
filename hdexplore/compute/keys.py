"""Requests whose keys cannot leave a setting out."""

import hashlib
import json
from collections.abc import Callable, Hashable
from functools import partial
from inspect import signature
from typing import Any, TypeVar

import hdexplore as hd
from hdexplore.jobs import Request

_Result = TypeVar("_Result")


def of_data(
    kind: str, method: Callable[..., _Result], data: hd.Dataset, /, **settings: Any
) -> Request[_Result]:
    """A request for `method(data, **settings)`. To spell out a default gives the same request."""
    usual = {name: each.default for name, each in signature(method).parameters.items()}
    changed = {
        name: value
        for name, value in sorted(settings.items())
        if name not in usual or _frozen(value) != _frozen(usual[name])
    }
    return Request(kind, (identity(data), digest(changed)), partial(method, data, **settings))


def derived(
    kind: str, source: Request[Any], method: Callable[..., _Result], /, **settings: Any
) -> Request[_Result]:
    """A request for `method(**settings)`, a method of the result of `source`."""
    return Request(kind, (source.key, digest(settings)), partial(method, **settings))


def identity(data: hd.Dataset) -> Hashable:
    """Results hold their data set, whose notes may name files and samples that were left out."""
    return data.digest, data.notes


def digest(settings: dict[str, Any]) -> str:
    """Settings may hold lists and mappings, such as a user's grouping."""
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()


def _frozen(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value
