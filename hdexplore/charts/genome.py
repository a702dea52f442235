"""What is said of a genome-wide analysis."""

import numpy as np
import pandas as pd

from hdexplore.charts.dendrogram import findings_table
from hdexplore.charts.findings import against_truth
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.genome.contrast import BOTH, JOINT_ONLY, MARGINAL_ONLY, contrast
from hdexplore.methods.genome.marginal import MarginalScan
from hdexplore.methods.genome.regions import LOCUS_GAP, VAGUE, in_genome_order, placed, region_name
from hdexplore.methods.groups.hierarchy import HierarchicalTest

FLANKS = {100_000: "100 kb", 500_000: "500 kb", 2_000_000: "2 Mb", 10_000_000: "10 Mb"}
"""How far a zoom may reach on each side."""

_INFLATED = 1.1
_SPACED, _ON_A_SIDE = 10_000, 30

CONTRAST = (
    "“Joint and marginal”: both find it. “Joint only”: it shows only with the others in the "
    "model. “Marginal only”: linked to the response on its own, which a weak effect, linkage with "
    "a finding, or ancestry can each bring about. Marginal hits at most "
    f"{LOCUS_GAP / 1e6:g} Mb apart count as one locus. The estimate is the lead variant's on its "
    "own, for each copy of the counted allele."
)


def loci_table(scan: MarginalScan, test: HierarchicalTest) -> pd.DataFrame:
    """The contrast of the two analyses, judged against the truth if that is known."""
    table, truth = contrast(scan, test), scan.data.truth
    if truth is None:
        return table
    judged = findings_table(test.data, test)
    true = scan.table[truth.to_numpy() != 0].astype({"chromosome": str})
    within = [
        ", ".join(true.index[true["chromosome"].eq(name) & true["position"].between(start, end)])
        for name, start, end in table[["chromosome", "start", "end"]].to_numpy()[len(judged) :]
    ]
    table["true_members"] = [*judged["true_members"], *within]
    false = judged.index[judged["verdict"].eq("false finding") & (judged["size"] < VAGUE)]
    table.loc[false, "verdict"] = "false finding"
    return table


def answer(test: HierarchicalTest) -> str:
    """The joint findings, as places on the genome."""
    data, findings = test.data, test.findings
    response, sizes = short(data.response), findings["size"]
    located, vague = placed(findings[sizes < VAGUE]), sizes[sizes >= VAGUE]
    if findings.empty:
        return f"No region is significantly linked to {response} at α = {percent(test.alpha)}."
    sentences = []
    if len(located):
        chromosomes = in_genome_order(located)["chromosome"].unique()
        where = f"on chromosome{'s' * (len(chromosomes) > 1)} {listing(chromosomes, 6)}"
        most = counted(located["size"].max(), "variant")
        subject = (
            f"One region of {most} {where} holds"
            if len(located) == 1
            else f"Each of {len(located):,} regions {where} holds"
        )
        sentences.append(
            f"{subject} a variant linked to {response}, allowing for all other variants."
        )
    if rest := len(findings) - len(located):
        least = vague.min() if len(vague) == rest else sizes.drop(index=located.index).min()
        groups = f"{counted(rest, 'group')} of {'at least ' * (rest > 1)}{least:,} variants"
        sentences.append(
            f"Further signal is present, but not located, in {groups}."
            if sentences
            else f"Signal for {response} is present, but not located, in {groups}."
        )
    if data.truth is not None:
        sentences.append(against_truth(findings_table(data, test)))
    return " ".join(sentences)


def marginal(scan: MarginalScan, alpha: float, loci: pd.DataFrame | None = None) -> str:
    """What the scan finds, and how much of that the joint test does not."""
    hits = len(scan.hits(alpha))
    sentence = (
        f"Tested one at a time, {hits:,} of {counted(len(scan.table), scan.data.noun)} "
        f"pass{'es' * (hits == 1)} the threshold of p = {scan.threshold(alpha):.2g}"
    )
    if loci is None or hits == 0:
        return f"{sentence}."
    alone = int(loci["verdict"].eq(MARGINAL_ONLY).sum())
    if alone == 0:
        return f"{sentence}, all at loci that hold a joint finding."
    return f"{sentence}; {alone:,} of their loci hold{'s' * (alone == 1)} no located joint finding."


def inflation(scan: MarginalScan) -> str:
    """The genomic inflation factor, and what it means."""
    sentence = f"The genomic inflation factor of these marginal tests is {scan.inflation:.2f}"
    if scan.inflation_before is not None:
        sentence += f" ({scan.inflation_before:.2f} without the principal components)"
    if scan.inflation < _INFLATED:
        return f"{sentence}, where chance gives 1."
    return (
        f"{sentence}, where chance gives 1: relatives, ancestry, wide linkage or many small "
        "effects lift the whole plot, so a marginal hit alone proves little."
    )


def usual_flank(scan: MarginalScan) -> int:
    """The least of `FLANKS` that shows a good many variants, at their typical distance."""
    step = np.median(abs(np.diff(scan.table["position"].to_numpy()[:_SPACED], append=0)))
    return next((flank for flank in FLANKS if flank >= _ON_A_SIDE * step), max(FLANKS))


def locus_titles(scan: MarginalScan, loci: pd.DataFrame) -> dict[str, str]:
    """What to call each row of a `loci_table` by its lead variant, or else the strongest."""
    kinds = {BOTH: "joint finding", JOINT_ONLY: "joint finding"}
    titles: dict[str, str] = {}
    for row in placed(loci).to_dict("records"):
        place = region_name(row["chromosome"], row["start"], row["end"])
        kind = kinds.get(row["verdict"], row["verdict"])
        titles.setdefault(row["lead"], f"{short(row['lead'])} · {kind} · {place}")
    if titles:
        return titles
    strongest = str(scan.table["neg_log10_p"].fillna(0).idxmax())
    return {strongest: f"{short(strongest)} · the strongest marginal test"}
