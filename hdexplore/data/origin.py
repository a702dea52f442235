"""Where a data set came from, in a form that can be written down and repeated."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from hdexplore.data.dataset import Dataset
from hdexplore.data.reading.pipeline import read_data
from hdexplore.data.samples import load_sample
from hdexplore.data.simulation import simulate

FILE_KEYWORDS = ("source", "phenotypes", "covariate_file")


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

    def load(self, folder: str | os.PathLike[str] = ".") -> Dataset:
        """Make the data set again, with any files in `folder`."""
        settings = dict(self.settings)
        if self.kind == "sample":
            return load_sample(**settings)
        if self.kind == "simulation":
            settings |= {"design": self.base.load(folder)} if self.base else {}
            return simulate(**settings)
        settings |= {key: Path(folder, settings[key]) for key in FILE_KEYWORDS if settings.get(key)}
        return read_data(**settings)

    def to_json(self) -> dict[str, Any]:
        """As values that `json` can write."""
        base = {"base": self.base.to_json()} if self.base else {}
        return {"kind": self.kind, "settings": dict(self.settings), **base}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Origin":
        """The reverse of `to_json`."""
        base = cls.from_json(values["base"]) if values.get("base") else None
        return cls(values["kind"], values["settings"], base)
