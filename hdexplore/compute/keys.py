"""Requests whose keys cannot leave a setting out."""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import hdexplore as hd
from hdexplore.jobs import Request

_Result = TypeVar("_Result")


def of_data(
    kind: str, method: Callable[..., _Result], data: hd.Dataset, /, **settings: Any
) -> Request[_Result]:
    """A request for `method(data, **settings)`."""
    return Request(kind, (data.digest, digest(settings)), partial(method, data, **settings))


def derived(
    kind: str, source: Request[Any], method: Callable[..., _Result], /, **settings: Any
) -> Request[_Result]:
    """A request for `method(**settings)`, a method of the result of `source`."""
    return Request(kind, (source.key, digest(settings)), partial(method, **settings))


def digest(settings: dict[str, Any]) -> str:
    """Settings may hold lists and mappings, such as a user's grouping."""
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()
