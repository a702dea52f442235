"""Which samples and variants are analysed. No filter looks at a response."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.genotypes.calls import Calls
from hdexplore.data.genotypes.panel import Panel
from hdexplore.data.preparing.cohort import check_size
from hdexplore.data.reading.genotypes.people import FEMALE, MALE
from hdexplore.data.reading.genotypes.stored import Stored
from hdexplore.data.reading.genotypes.variants import chromosome_kinds
from hdexplore.data.wording import counted, left_out, listing, percent
from hdexplore.errors import DataError

USUAL = {"min_maf": 0.01, "min_call_rate": 0.9, "min_sample_call_rate": 0.9}
"""What PLINK takes for --maf, --geno and --mind when they are given without a number."""

# Among fewer, two unlucky calls would cost a sample its place.
_VARIANTS_TO_JUDGE_SAMPLES = 100
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Filters:
    """The keywords of `read_data` for the filters. None is the usual value."""

    min_maf: float | None = None
    min_call_rate: float | None = None
    min_sample_call_rate: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            most = 0.5 if name == "min_maf" else 1
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) <= most):
                raise DataError(f"{name}= must be a share from 0 to {most}, not {value!r}.")

    def least(self, name: str) -> float:
        """The threshold under one keyword."""
        value = getattr(self, name)
        return USUAL[name] if value is None else float(value)


def apply_filters(stored: Stored, filters: Filters) -> tuple[Panel, list[str]]:
    """Filter samples first and then variants, as PLINK does, and say what was left out."""
    calls, variants, sex = stored.calls, stored.variants, stored.people.sex
    check_size(calls.samples, calls.samples)
    kinds, counts = chromosome_kinds(variants), calls.counts()
    major, notes = _major_alleles(variants["site"].to_numpy(), counts)
    rows, said = _called_samples(stored, counts, ~major & (kinds != "Y"), filters)
    notes += said
    if len(rows) < calls.samples:
        counts = calls.counts(rows)

    rate, maf = filters.least("min_call_rate"), filters.least("min_maf")
    called = len(rows) - counts[:, 3]
    frequency = _frequencies(calls, counts, kinds == "X", rows[sex[rows] == MALE])
    commonest = np.maximum(np.maximum(counts[:, 0], counts[:, 1]), counts[:, 2])
    reasons = {
        "with a negative position, as PLINK does": variants["position"].to_numpy() < 0,
        "on chromosome Y, which females lack": (kinds == "Y") & (sex[rows] == FEMALE).any(),
        f"with a call rate below {percent(rate)} (min_call_rate=)": (
            called < (rate - _ROUNDING) * len(rows)
        ),
        f"with a minor allele frequency below {percent(maf)} (min_maf=)": (
            np.minimum(frequency, 1 - frequency) < maf - _ROUNDING
        ),
        "with the same call in every sample": commonest == called,
    }
    kept = ~major
    for reason, failed in reasons.items():
        notes += variants_left_out(variants.index[failed & kept], reason)
        kept &= ~failed
    if not kept.any():
        raise DataError(" ".join(["No variant is left to analyse.", *notes]))
    notes.append(
        f"Kept {int(kept.sum()):,} of {counted(int((~major).sum()), 'variant')}, with a minor "
        f"allele frequency of at least {percent(maf)} and a call rate of at least {percent(rate)}."
    )
    table = variants.drop(columns="site").assign(autosomal=kinds.isin(["", "XY"]))
    table = table if kept.all() else table[kept]
    table = table.assign(chromosome=table["chromosome"].cat.remove_unused_categories())
    panel = Panel(calls, rows, np.flatnonzero(kept), table)
    panel.remember("counts", lambda: counts if kept.all() else counts[kept])
    return panel, notes


def variants_left_out(names: pd.Index, reason: str) -> list[str]:
    """As `left_out`, without making a string of each of many names."""
    if not len(names):
        return []
    shown = listing(names[:5], total=len(names))
    return [f"Left out {counted(len(names), 'variant')} {reason}: {shown}."]


def _major_alleles(site: Ints, counts: Ints) -> tuple[Flags, list[str]]:
    """At a site with several rows, the commonest allele is the baseline, as in PLINK 2's tests."""
    major = np.zeros(len(site), bool)
    rows = np.flatnonzero(np.bincount(site)[site] > 1)
    if not len(rows):
        return major, []
    ranked = rows[np.lexsort((-counts[rows, 1] - 2 * counts[rows, 2], site[rows]))]
    major[ranked[np.unique(site[ranked], return_index=True)[1]]] = True
    return major, [
        f"At {counted(int(major.sum()), 'site')} with more than two alleles, each allele but the "
        "commonest is a variant of its own, named like rs12:G."
    ]


def _called_samples(
    stored: Stored, counts: Ints, judged: Flags, filters: Filters
) -> tuple[Ints, list[str]]:
    calls, total = stored.calls, int(judged.sum())
    least = filters.least("min_sample_call_rate")
    if filters.min_sample_call_rate is None and total < _VARIANTS_TO_JUDGE_SAMPLES:
        least = 0
    called = total - calls.sample_missing(np.flatnonzero(judged & (counts[:, 3] > 0)))
    poor, blank = called < (least - _ROUNDING) * total, (called == 0) & (total > 0)
    reason = f"with a call rate below {percent(least)} (min_sample_call_rate=)"
    ids = stored.people.ids
    notes = left_out(ids[poor], "sample", reason)
    notes += left_out(ids[blank & ~poor], "sample", "with no calls")
    rows = np.flatnonzero(~poor & ~blank)
    check_size(len(rows), calls.samples, notes)
    return rows, notes


def _frequencies(calls: Calls, counts: Ints, on_x: Flags, males: Ints) -> Floats:
    """Of the counted allele. A male has one X, although his calls are written as two."""
    copies, alleles = counts @ np.array([0.0, 1, 2, 0]), counts @ np.array([2.0, 2, 2, 0])
    if on_x.any() and len(males):
        places = np.flatnonzero(on_x)
        span = Calls(calls.packed[places[0] : places[-1] + 1], calls.samples)
        theirs = span.counts(males)[places - places[0]]
        copies[places] -= theirs @ np.array([0, 0.5, 1, 0])
        alleles[places] -= theirs[:, :3].sum(axis=1)
    return np.asarray(copies / np.maximum(alleles, 1))
