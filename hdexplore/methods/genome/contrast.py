"""Marginal hits and joint findings side by side, and a close look at one locus."""

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.errors import DataError
from hdexplore.methods.genome.marginal import MarginalScan
from hdexplore.methods.genome.regions import VAGUE, in_genome_order, neighbourhoods, placed
from hdexplore.methods.groups.hierarchy import HierarchicalTest

BOTH, JOINT_ONLY, MARGINAL_ONLY = "joint and marginal", "joint only", "marginal only"
NOT_LOCATED = "signal present, not located"

_MOST_NEIGHBOURS = 1500
_COLUMNS = (
    "verdict", "lead", "chromosome", "start", "end", "size", "p_adjusted", "r_squared",
    "hits", "p_marginal", "counted", "estimate",
)  # fmt: skip


def contrast(scan: MarginalScan, test: HierarchicalTest) -> pd.DataFrame:
    """A row for each joint finding, then one for each locus of marginal hits that holds none.

    A locus is a chain of hits with gaps of at most a million base pairs. `hits` counts those of the
    loci that a finding touches. `p_marginal` and `estimate` are the scan's for the `lead` SNP.
    """
    if scan.data.genotypes is None or scan.data.digest != test.data.digest:
        raise DataError("The scan and the test must be of the same genotypes and response.")
    table, findings = scan.table, test.findings
    loci = _loci(scan.hits(test.alpha))
    explained, rows = np.zeros(len(loci), bool), []
    spans = placed(findings)
    for node, finding in findings.iterrows():
        row = finding.to_dict() | {"verdict": NOT_LOCATED}
        if finding["size"] < VAGUE and node in spans.index:
            touched = (
                (loci["chromosome"] == str(finding["chromosome"]))
                & (loci["start"] <= finding["end"])
                & (loci["end"] >= finding["start"])
            ).to_numpy()
            explained |= touched
            hits = int(loci["hits"][touched].sum())
            row |= {"verdict": BOTH if hits else JOINT_ONLY, "hits": hits}
        rows.append(row)
    rest = loci[~explained].sort_values("strength", ascending=False, kind="stable")
    rows += rest.assign(verdict=MARGINAL_ONLY).to_dict("records")
    both = pd.DataFrame(rows, columns=_COLUMNS)
    leads = table.loc[both["lead"]]
    return both.assign(
        p_marginal=leads["p_value"].to_numpy(),
        estimate=leads["estimate"].to_numpy(),
        counted=leads["counted"].to_numpy(str),
    ).astype(
        dict.fromkeys(("start", "end", "size", "hits"), "Int64")
        | dict.fromkeys(("p_adjusted", "r_squared"), "float64")
    )


def _loci(hits: pd.DataFrame) -> pd.DataFrame:
    hits = in_genome_order(hits.assign(start=hits["position"], end=hits["position"]))
    return (
        hits.astype({"chromosome": str})
        .groupby(neighbourhoods(hits))
        .agg(
            chromosome=("chromosome", "first"),
            start=("position", "min"),
            end=("position", "max"),
            hits=("position", "size"),
            lead=("neg_log10_p", "idxmax"),
            strength=("neg_log10_p", "max"),
        )
    )


def locus(scan: MarginalScan, lead: str, flank: int) -> pd.DataFrame:
    """The scan's rows within `flank` base pairs of a SNP, with their `linkage` to it as r².

    Where there are more than 1,500 on a side, the nearest are taken.
    """
    table, design = scan.table, scan.data.design
    if lead not in table.index:
        raise DataError(f"There is no SNP called {lead}.")
    centre = int(table.index.get_indexer(pd.Index([lead]))[0])
    position = table["position"].to_numpy()
    same = (table["chromosome"] == table["chromosome"].iloc[centre]).to_numpy()
    near = np.flatnonzero(same & (abs(position - position[centre]) <= flank))
    near = near[abs(near - centre) <= _MOST_NEIGHBOURS]
    with work.running():
        products = design.subset(near).products(design.columns(np.array([centre])))[0]
    return table.iloc[near].assign(linkage=np.square(products / design.n).clip(0, 1))
