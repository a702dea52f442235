"""The genotyped samples, as a .fam or a .psam lists them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdexplore.arrays import Floats
from hdexplore.data.preparing.cells import Labels
from hdexplore.data.preparing.columns import Columns, numbered
from hdexplore.data.reading.genotypes.fileset import Member
from hdexplore.data.reading.grid import Grid, split_rows
from hdexplore.data.reading.source import as_utf8, read_bytes
from hdexplore.data.wording import counted
from hdexplore.errors import DataError

FAM_COLUMNS = ("FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE")
MALE, FEMALE = 1.0, 2.0
_SEXES = {"1": MALE, "m": MALE, "male": MALE, "2": FEMALE, "f": FEMALE, "female": FEMALE}
_NO_TRAITS = ("FID", "IID", "SID", "PAT", "MAT", "SEX")


@dataclass(frozen=True, eq=False)
class People:
    """What the genotype files say of their samples.

    Attributes:
        name: The file that lists them.
        families: Each one's FID, if there is such a column.
        individuals: Each one's IID.
        sex: `MALE`, `FEMALE` or NaN.
        traits: The phenotypes, with PLINK's codes still in them.
    """

    name: str
    families: Labels | None
    individuals: Labels
    sex: Floats
    traits: Columns

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str) -> "People":
        """Take text under PLINK's headings."""
        families = frame["FID"].to_numpy(object) if "FID" in frame else None
        sex = np.array([_SEXES.get(code.lower(), np.nan) for code in frame.get("SEX", ())])
        traits = Columns.of(frame.loc[:, ~frame.columns.isin(_NO_TRAITS)], name).named("")[0]
        individuals = frame["IID"].to_numpy(object)
        return cls(
            name, families, individuals, sex if len(sex) else np.full(len(frame), np.nan), traits
        )

    def __len__(self) -> int:
        return len(self.individuals)

    @property
    def ids(self) -> Labels:
        """The IIDs, or FID_IID if they are unique only within families."""
        if self.families is None or len(set(self.individuals)) == len(self):
            return self.individuals
        return np.asarray(self.families + "_" + self.individuals)


def read_people(member: Member) -> People:
    """Read a .fam, or a .psam with or without its header."""
    name = member.name
    lines = as_utf8(read_bytes(member.source, name)[0], name)
    return People.of(sample_list(split_rows(lines, name, " "), name), name)


def sample_list(grid: Grid, name: str) -> pd.DataFrame:
    """The cells of a .fam or a .psam under their headings."""
    hashed = grid.buffer[grid.rows[:, 1]] == ord("#")
    body = grid[~hashed]
    headers = (grid.text(i).removeprefix("#") for i in np.flatnonzero(hashed).tolist())
    header = next((line.split() for line in headers if line.startswith(("FID", "IID"))), None)
    if header is None and len(body) and body.row(0)[:2] == ["FID", "IID"]:
        header, body = body.row(0), body[1:]
    if not len(body):
        raise DataError(f"{name} lists no samples.")
    if header is None:
        width = max(int(body.widths[0]), len(FAM_COLUMNS) - 1)
        header = [*FAM_COLUMNS, *numbered("PHENO", width - 5)[1:]][:width]
    if "IID" not in header or len(set(header)) < len(header):
        raise DataError(f"The header of {name} needs a column IID, and no name twice.")
    return as_frame(body, header, name)


def as_frame(body: Grid, headings: Sequence[str], name: str) -> pd.DataFrame:
    """Rows of text under these headings."""
    for i in np.flatnonzero(body.widths != len(headings))[:1]:
        raise DataError(
            f"Line {body.line(i)} of {name} has {counted(int(body.widths[i]), 'column')}, where "
            f"{len(headings)} are expected. Correct the line."
        )
    cells = body.columns(range(len(headings)))
    return pd.DataFrame({k: list(map(str.strip, v)) for k, v in zip(headings, cells, strict=True)})
