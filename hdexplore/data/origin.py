"""Where a data set came from, in a form that can be written down and repeated."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from inspect import signature
from pathlib import Path
from typing import Any, Literal

from hdexplore.data.dataset import Dataset
from hdexplore.data.reading.genotypes.filters import USUAL
from hdexplore.data.reading.pipeline import read_data
from hdexplore.data.samples import load_sample
from hdexplore.data.simulation import simulate
from hdexplore.data.wording import short
from hdexplore.errors import DataError

FILE_KEYWORDS = ("source", "phenotypes", "covariate_file")
_CALLS: dict[str, Callable[..., Dataset]] = {
    "file": read_data,
    "sample": load_sample,
    "simulation": simulate,
}


@dataclass(frozen=True)
class Origin:
    """The call that gives a data set.

    Attributes:
        kind: Whether that is `read_data`, `load_sample` or `simulate`.
        settings: Its keywords, as plain values. Files are given by their names.
        base: For a simulation on other data, where those came from.
    """

    kind: Literal["file", "sample", "simulation"]
    settings: Mapping[str, Any]
    base: "Origin | None" = None

    @property
    def files(self) -> dict[str, Any]:
        """The files that it or its base reads, by their keywords. The source may be a list."""
        if self.base:
            return self.base.files
        return {key: self.settings[key] for key in FILE_KEYWORDS if self.settings.get(key)}

    def with_files(self, files: Mapping[str, Any]) -> "Origin":
        """The same with other names, or with open files, under these keywords."""
        if self.base:
            return replace(self, base=self.base.with_files(files))
        return replace(self, settings={**self.settings, **files})

    def load(self, folder: str | os.PathLike[str] = ".") -> Dataset:
        """Make the data set again, with any named files in `folder`."""
        settings = dict(self.settings)
        if self.base:
            settings["design"] = self.base.load(folder)
        else:
            settings |= {key: _within(folder, file) for key, file in self.files.items()}
        return _CALLS[self.kind](**settings)

    def to_json(self) -> dict[str, Any]:
        """As values that `json` can write."""
        base = {"base": self.base.to_json()} if self.base else {}
        chosen = {"categorical": None} if _adjusts(self.kind, self.settings) else {}
        return {"kind": self.kind, "settings": chosen | dict(self.settings), **base}

    @classmethod
    def from_json(cls, values: Any) -> "Origin":
        """The reverse of `to_json`, which raises `DataError` for anything else."""
        kind, settings, base = (
            values.get(key) if isinstance(values, dict) else None
            for key in ("kind", "settings", "base")
        )
        if kind not in tuple(_CALLS) or not isinstance(settings, dict):
            raise DataError("The settings do not say where the data came from.")
        if _adjusts(kind, settings):
            # Stored without the key, no covariate is a category. Null stands for the default.
            settings = {"categorical": list[str](), **settings}
            if settings["categorical"] is None:
                del settings["categorical"]
        for key, value in settings.items():
            if not _is_setting(kind, key, value):
                raise DataError(f"The data cannot have the setting {short(f'{key} = {value}')}.")
        if (kind == "file" and not settings.get("source")) or (base and kind != "simulation"):
            raise DataError("The settings do not say where the data came from.")
        return cls(kind, settings, cls.from_json(base) if base else None)


def _adjusts(kind: str, settings: Mapping[str, Any]) -> bool:
    return kind == "file" and bool(settings.get("covariates") or settings.get("covariate_file"))


def _within(folder: str | os.PathLike[str], file: Any) -> Any:
    if isinstance(file, list):
        return [_within(folder, part) for part in file]
    return Path(folder, file) if isinstance(file, str) else file


def _is_setting(kind: str, key: str, value: object) -> bool:
    names = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if kind == "simulation":  # `simulate` checks the values.
        known = key in signature(simulate).parameters
        return known and (names or value is None or type(value) in (str, int, float))
    if kind == "sample" and key in ("key", *FILE_KEYWORDS):
        return key == "key" and isinstance(value, str)
    if key in ("covariates", "categorical", "exclude") or (key == "source" and names):
        return names
    if key == "log_cpm" or (key == "groups" and value is False):
        return isinstance(value, bool)
    if key == "components" or key in USUAL:
        return value is None or type(value) in (int, float)
    allowed = (str, int, float) if key in ("event", "reference") else str
    return key in signature(read_data).parameters and (value is None or isinstance(value, allowed))
