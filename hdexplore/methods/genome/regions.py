"""Findings as places on the genome: beside the marginal hits, across responses, and as BED."""

import re

import numpy as np
import pandas as pd

from hdexplore.data.wording import listing
from hdexplore.errors import DataError

VAGUE = 100
"""A finding of this many variables shows that there is a signal, but not where."""

LOCUS_GAP = 1_000_000
"""Hits that lie at most so many base pairs apart count as one locus."""

_NOT_LOCATED = "not located"
_UNKNOWN = ("0", "unplaced")  # PLINK's code for no chromosome, and that of a .raw file


def placed(findings: pd.DataFrame) -> pd.DataFrame:
    """The findings that lie on one chromosome. Any other has no place."""
    kept = findings[findings["start"].notna()]
    return kept.astype({"chromosome": str, "start": np.int64, "end": np.int64})


def in_genome_order(table: pd.DataFrame) -> pd.DataFrame:
    """Rows by `chromosome`, the numbered ones first, and then by `start`."""
    names = table["chromosome"].astype(str)
    padded = names.str.replace(r"\d+", lambda digits: digits[0].zfill(12), regex=True)
    return table.iloc[np.lexsort((table["start"], padded.to_numpy(str)))]


def neighbourhoods(stretches: pd.DataFrame) -> "pd.Series[int]":
    """A number for each row, shared by a chain of stretches with gaps of at most `LOCUS_GAP`.

    The numbers, and the rows of the result, are in the order of the genome.
    """
    rows = in_genome_order(stretches)
    chromosome = rows["chromosome"].astype(str)
    reach = rows["end"].groupby(chromosome).cummax().groupby(chromosome).shift()
    return (~(rows["start"] - reach <= LOCUS_GAP)).astype(int).cumsum()


def region_name(chromosome: str, start: int, end: int) -> str:
    """Such as "1:92,616,608–92,700,100", as genome browsers write it."""
    return f"{chromosome}:{start:,}" + (f"–{end:,}" if end > start else "")


def regions(findings: pd.DataFrame) -> "pd.Series[str]":
    """The region of each of the findings of several responses, in the order for a chart.

    On a genome, neighbouring findings make a region. In a table, those that share a variable do.
    A vague finding would swallow all others, so it is kept apart.
    """
    located = findings[findings["size"] < VAGUE]
    names: dict[int, str] = {}
    if "chromosome" in findings:
        located = placed(located)
        for _, rows in located.groupby(neighbourhoods(located)):
            name = region_name(rows["chromosome"].iloc[0], rows["start"].min(), rows["end"].max())
            names |= dict.fromkeys(rows.index, name)
        vague = in_genome_order(placed(findings.drop(index=located.index)))["chromosome"]
        names |= dict(zip(vague.index, "Chromosome " + vague + f", {_NOT_LOCATED}", strict=True))
    else:
        for chain, members in _overlapping(located["variables"]):
            names |= dict.fromkeys(chain, listing(sorted(members), 2))
    rest = findings.index.difference(list(names))
    return pd.Series(names | dict.fromkeys(rest, _NOT_LOCATED.capitalize()), dtype=str)


def _overlapping(groups: pd.Series) -> list[tuple[list[int], set[str]]]:
    """The rows and the variables of each chain of groups that share variables."""
    chains: list[tuple[list[int], set[str]]] = []
    for row, names in zip(groups.index, groups, strict=True):
        rows, members = [row], set(names)
        for chain in [chain for chain in chains if not members.isdisjoint(chain[1])]:
            chains.remove(chain)
            rows, members = chain[0] + rows, chain[1] | members
        chains.append((rows, members))
    return sorted(chains, key=lambda chain: min(chain[0]))


def to_bed(findings: pd.DataFrame) -> str:
    """Findings on genotypes in the BED format of genome browsers, in the order of the genome.

    A line has the chromosome, the start from 0, the end, the lead SNP (after the response, if there
    are several), and -10 log₁₀ of the adjusted p-value, up to 1000. A finding that spans several
    chromosomes has no line, and nor has one on variants whose place is unknown.

    >>> row = {"chromosome": "2", "start": 100, "end": 100, "lead": "rs1", "p_adjusted": 1e-3}
    >>> to_bed(pd.DataFrame([row])).split()
    ['2', '99', '100', 'rs1', '30']
    """
    if "chromosome" not in findings:
        raise DataError("Only findings on genotypes have positions, which BED needs.")
    lines = []
    known = findings[~findings["chromosome"].isin(_UNKNOWN)]
    for _, row in in_genome_order(placed(known)).iterrows():
        name = f"{row['response']}:{row['lead']}" if "response" in row else row["lead"]
        score = round(-10 * np.log10(max(row["p_adjusted"], 1e-100)))
        # Position 0 means unknown in PLINK files, and BED has no negative start.
        fields = row["chromosome"], max(row["start"] - 1, 0), row["end"], name, score
        lines.append("\t".join(_field(str(field)) for field in fields) + "\n")
    return "".join(lines)


def _field(text: str) -> str:
    """With nothing that would end the field, or make a spreadsheet run it."""
    return re.sub(r"\s|^[=+\-@]", "_", text)
