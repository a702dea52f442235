"""The real data sets of the benchmarks. They come from GPL packages, so they are not included."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pandas as pd

import hdexplore as hd
from hdexplore.arrays import Floats

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"

_TABLES = {
    "riboflavin": ("riboflavin.csv.gz", "y", ()),
    "eyedata": ("eyedata.csv", "y", ()),
    "simgwas": ("simgwas.csv.gz", "case", ("sex", "age")),
}
NAMES = (*_TABLES, "mice", "survival")


@dataclass(frozen=True, eq=False)
class Arrays:
    """A data set as plain arrays, which is where every timing starts."""

    x: Floats
    y: Floats
    covariates: Floats
    names: tuple[str, ...]
    status: Floats | None = None

    def dataset(self) -> hd.Dataset:
        """A new `Dataset`, which remembers no earlier result."""
        arrays = self.x, self.y, self.covariates, self.names
        return hd.Dataset.from_arrays(*arrays, status=self.status)

    def first(self, count: int) -> "Arrays":
        """Only the first `count` variables."""
        return replace(self, x=self.x[:, :count].copy(), names=self.names[:count])


@cache
def load(name: str, folder: Path = DEFAULT_FOLDER) -> Arrays:
    """One of `NAMES`. The mice have HDL cholesterol as the response and sex as a covariate.

    "survival" has simulated times on the genes of riboflavin.
    """
    if name == "survival":
        data = hd.simulate(design=load("riboflavin", folder).dataset(), family="cox")
        return Arrays(data.values, data.y, data.covariates.to_numpy(), data.names, data.status)
    if name == "mice":
        genotypes = mice_genotypes(folder)
        traits = pd.read_csv(folder / "mice.pheno", sep="\t", index_col="IID")
        traits = traits.loc[genotypes.index]
        data = hd.Dataset.from_arrays(genotypes, traits["hdl"], traits[["sex"]])
    else:
        file, response, covariates = _TABLES[name]
        data = hd.read_data(folder / file, response, covariates=covariates)
    return Arrays(data.values, data.y, data.covariates.to_numpy(), data.names)


def read_mice(folder: Path = DEFAULT_FOLDER, response: str = "hdl") -> hd.Dataset:
    """As a geneticist would, from the PLINK files."""
    traits = folder / "mice.pheno"
    return hd.read_data(folder / "mice.bed", response, phenotypes=traits, covariates=["sex"])


def mice_genotypes(folder: Path = DEFAULT_FOLDER) -> pd.DataFrame:
    """Counts of allele A1 for all 1,814 mice, with the SNPs in the order of the genome."""
    return read_mice(folder, "bmi").to_frame()
