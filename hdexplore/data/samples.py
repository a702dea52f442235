"""The sample data sets, described in sample_data/samples.toml."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from hdexplore.data.dataset import Dataset
from hdexplore.data.reading.pipeline import read_data, read_table
from hdexplore.data.reading.table import Table
from hdexplore.data.wording import listing
from hdexplore.errors import DataError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the folder inside the package, and a checkout beside it.
FOLDER = next(
    (folder for root in (_PACKAGE, _PACKAGE.parent) if (folder := root / "sample_data").is_dir()),
    _PACKAGE / "sample_data",
)


@dataclass(frozen=True)
class Sample:
    """A data set that comes with the package. `truth` has the non-zero effects of a simulation."""

    key: str
    title: str
    description: str
    source: str
    licence: str
    file: str
    response: str
    event: str | None = None
    reference: str | None = None
    truth: dict[str, float] | None = None
    phenotypes: str | None = None
    covariates: Sequence[str] = ()
    other_truths: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        """Where its file is."""
        return FOLDER / self.file

    @property
    def files(self) -> dict[str, Any]:
        """That and any phenotype file, under their keywords of `read_data`."""
        return {"source": self.path} | (
            {"phenotypes": FOLDER / self.phenotypes} if self.phenotypes else {}
        )

    def table(self) -> Table:
        """Its parsed file, for another choice of response, contrast or covariates."""
        return read_table(self.path, phenotypes=self.files.get("phenotypes"))


@cache
def list_samples() -> tuple[Sample, ...]:
    """The samples, starting with the one that the dashboard opens on."""
    entries = tomllib.loads((FOLDER / "samples.toml").read_text("utf-8"))
    return tuple(Sample(key, **entry) for key, entry in entries.items())


def load_sample(key: str | None = None, **settings: Any) -> Dataset:
    """Load a sample by its key, or the first one. A simulated one comes with its `truth`.

    Any `settings` are keywords of `read_data`, and replace the sample's response and contrast.
    """
    samples = {sample.key: sample for sample in list_samples()}
    sample = samples.get(next(iter(samples)) if key is None else key)
    if sample is None:
        raise DataError(f"There is no sample {key}. The samples are {listing(samples, 10)}.")
    if settings:
        return read_data(**sample.files | settings)
    data = sample.table().dataset(
        sample.response,
        covariates=sample.covariates,
        event=sample.event,
        reference=sample.reference,
    )
    if sample.truth is None:
        return data
    truths = {sample.response: sample.truth, **sample.other_truths}
    return replace(
        data.with_truth(sample.truth), traits=data.traits and data.traits.with_truths(truths)
    )
