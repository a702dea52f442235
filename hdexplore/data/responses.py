"""Data sets that differ only in their response, made one at a time from a single reading."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hdexplore.data.wording import counted, listing
from hdexplore.errors import DataError

if TYPE_CHECKING:
    from hdexplore.data.dataset import Dataset
    from hdexplore.data.reading.table import Table

_Value = TypeVar("_Value")
_KEPT = 2


class Recent(Generic[_Value]):
    """The last few values that were made. It is safe among threads, and is pickled empty."""

    def __init__(self) -> None:
        self._values: dict[Hashable, _Value] = {}

    def get(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        """The value under `key`, made now if it is no longer there."""
        if (value := self._values.get(key)) is None:
            value = self._values.setdefault(key, make())
        for old in list(self._values)[:-_KEPT]:
            self._values.pop(old, None)
        return value

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Recent, ()


class Responses(Mapping[str, "Dataset"]):
    """A data set for each response, made and checked when it is asked for.

    Those with the same samples share whatever has been computed from the variables alone.
    """

    def __init__(
        self,
        table: "Table",
        roles: Mapping[str, Mapping[str, Any]],
        truths: Mapping[str, Mapping[str, float]] | None = None,
    ) -> None:
        """`roles` has the keywords of `table.dataset` for each response."""
        self._table, self._roles, self._truths = table, dict(roles), dict(truths or {})
        self._recent = Recent["Dataset"]()

    def only(self, names: Iterable[str]) -> "Responses":
        """Some of the responses, in the order given."""
        wanted = list(names)
        if unknown := [str(name) for name in wanted if name not in self]:
            raise DataError(f"The responses are {listing(self, 10)}, not {listing(unknown)}.")
        return Responses(self._table, {name: self._roles[name] for name in wanted}, self._truths)

    def with_truths(self, truths: Mapping[str, Mapping[str, float]]) -> "Responses":
        """The same, with the effects that are known not to be zero for each simulated response."""
        return Responses(self._table, self._roles, truths)

    @property
    def digest(self) -> str:
        """A SHA-256 hash of the cells and the choices, so equal digests mean equal data sets."""
        parts = self._table.digest, self._roles, self._truths
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def __getitem__(self, response: str) -> "Dataset":
        data = self._table.dataset(response, **self._roles[response])
        if response in self._truths:
            data = data.with_truth(self._truths[response])
        if data.genotypes is not None:  # Their table shares them.
            return data
        return data.sharing(self._recent.get((data.sample_ids, data.names), lambda: data))

    def __contains__(self, response: object) -> bool:
        return response in self._roles

    def __iter__(self) -> Iterator[str]:
        return iter(self._roles)

    def __len__(self) -> int:
        return len(self._roles)

    def __repr__(self) -> str:
        return f"{counted(len(self), 'response')} of {self._table.name}: {listing(self, 10)}"
