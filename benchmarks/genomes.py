"""Simulated genotypes with linkage, and PLINK files of them.

Each haplotype is a mosaic of a few hundred founders (Li and Stephens 2003). The founders are the
tips of a random genealogy that changes along the chromosome, with one mutation at each SNP. That
gives blocks of linkage with perfect and partial proxies interleaved, and mostly low frequencies.

    python -m benchmarks.genomes PREFIX [SAMPLES [VARIANTS [SEED]]]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from hdexplore.arrays import Floats, Ints, kernel
from hdexplore.data.genotypes.calls import Bytes, Calls, pack

_FOUNDERS = 256
_BLOCK = 25  # SNPs between hotspots, on average
_SWITCH, _HOTSPOT = 0.003, 0.3  # the chance that a haplotype changes founder
_RAREST = 0.03
_SPACING = 7_500  # base pairs


@kernel
def _genealogy(rng: np.random.Generator, order: Ints) -> Ints:
    """The clades of a coalescent over founders, as stretches of `order`, weighted by length."""
    tips = len(order)
    starts, born = np.arange(tips + 1), np.zeros(tips)
    clades, now = np.zeros((2 * tips - 2, 3), np.int64), 0.0
    for lines in range(tips, 1, -1):
        now += rng.exponential() / (lines * (lines - 1))
        k = rng.integers(0, lines - 1)
        for side in range(2):
            clade = clades[2 * (tips - lines) + side]
            clade[0], clade[1] = starts[k + side], starts[k + side + 1]
            common = _RAREST < (clade[1] - clade[0]) / tips < 1 - _RAREST
            clade[2] = int(1e6 * (now - born[k + side])) * common + common
        for line in range(k + 1, lines):
            starts[line] = starts[line + 1]
            born[line - 1] = born[line]
        born[k] = now
    return clades


@kernel
def _mosaics(rng: np.random.Generator, preference: Floats, out: np.ndarray) -> None:
    """Haplotype h draws founders from row `h % len(preference)` of the cumulative `preference`."""
    variants, count = out.shape
    order, founder = np.arange(_FOUNDERS), np.zeros(count, np.int64)
    clades, allele = _genealogy(rng, order), np.zeros(_FOUNDERS, np.int8)
    for j in range(variants):
        chance = _SWITCH if j else 1.0
        if rng.random() < 1 / _BLOCK:
            clades, chance = _genealogy(rng, order), max(chance, _HOTSPOT)
            # Part of the order survives a hotspot, and with it some linkage.
            for _ in range(rng.integers(1, 12)):
                first = rng.integers(0, _FOUNDERS)
                last = rng.integers(first, _FOUNDERS) + 1
                order[first:last] = order[first:last][::-1].copy()
        for h in range(count) if j == 0 else range(0):
            founder[h] = np.searchsorted(preference[h % len(preference)], rng.random())
        for _ in range(rng.poisson(chance * count)):
            h = rng.integers(0, count)
            founder[h] = np.searchsorted(preference[h % len(preference)], rng.random())
        lengths = clades[:, 2].cumsum()
        clade = clades[np.searchsorted(lengths, rng.random() * lengths[-1])]
        allele[:] = 0
        allele[order[clade[0] : clade[1]]] = 1
        for h in range(count):
            out[j, h] = allele[np.uint64(founder[h])]


def haplotypes(
    n: int, p: int, rng: np.random.Generator, populations: int = 1, drift: float = 0.0
) -> np.ndarray:
    """One chromosome of n people, as (p, 2, n) alleles. Person i is of population i % populations.

    Populations favour different founders, the more so the larger `drift`.
    """
    weights = rng.lognormal(0, drift, (populations, _FOUNDERS))
    width = -(-n // populations) * populations
    out = np.empty((p, 2 * width), np.int8)
    _mosaics(rng, weights.cumsum(axis=1) / weights.sum(axis=1, keepdims=True) * (1 + 1e-12), out)
    return out.reshape(p, 2, width)[..., :n]


def with_children(parents: np.ndarray, children: int, rng: np.random.Generator) -> np.ndarray:
    """Pair off the people, and add the children of each pair, with one crossover in each gamete."""
    p, _, n = parents.shape
    made = [parents]
    for _ in range(children):
        strand = (np.arange(p)[:, None] > rng.integers(0, p, n)) ^ (rng.random(n) < 0.5)
        gametes = np.where(strand, parents[:, 0], parents[:, 1])
        made.append(gametes.reshape(p, n // 2, 2).transpose(0, 2, 1))
    return np.concatenate(made, axis=2)


def variant_table(p: int, chromosomes: int = 22) -> pd.DataFrame:
    """Chromosomes that shrink to a fifth of the first, as human ones do."""
    ends = np.linspace(1, 0.2, chromosomes).cumsum()
    chromosome = np.searchsorted(ends / ends[-1] * p, np.arange(p), "right")
    place = np.arange(p) - np.searchsorted(chromosome, chromosome)
    columns = {"chromosome": (chromosome + 1).astype(str), "position": _SPACING * (place + 1)}
    table = pd.DataFrame(columns, [f"snp{j}" for j in range(1, p + 1)])
    return table.assign(counted="A", other="G")


def packed_genome(
    n: int,
    table: pd.DataFrame,
    rng: np.random.Generator,
    *,
    children: int = 0,
    populations: int = 1,
    drift: float = 0.0,
) -> Bytes:
    """The calls of n founders, followed by the `children` of each pair of them."""
    parts = []
    for size in table.groupby("chromosome", sort=False).size():
        alleles = haplotypes(n, size, rng, populations, drift)
        alleles = with_children(alleles, children, rng) if children else alleles
        parts.append(pack(alleles[:, 0] + alleles[:, 1]))
    return np.concatenate(parts)


def write_plink(prefix: Path, packed: Bytes, table: pd.DataFrame, phenotype: np.ndarray) -> None:
    with Path(f"{prefix}.bed").open("wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        packed.tofile(bed)
    bim = table.assign(name=table.index, cm=0)
    order = ["chromosome", "name", "cm", "position", "counted", "other"]
    bim[order].to_csv(f"{prefix}.bim", sep="\t", header=False, index=False)
    lines = (f"p{i} p{i} 0 0 {1 + i % 2} {value}\n" for i, value in enumerate(phenotype))
    Path(f"{prefix}.fam").write_text("".join(lines))


def planted_signal(calls: Calls, count: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Some SNPs at random, and the sum of their standardised calls with random signs."""
    planted = np.sort(rng.choice(len(calls.packed), count, replace=False))
    x = calls.values(planted, np.arange(calls.samples))
    x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    return planted, rng.choice([-1.0, 1.0], count) @ x


def write_study(prefix: Path, n: int = 4_700, p: int = 380_000, seed: int = 0) -> list[str]:
    """A case/control study with five SNPs of odds ratio 1.5 per standard deviation: their names."""
    rng, table = np.random.default_rng(seed), variant_table(p)
    packed = packed_genome(n, table, rng)
    planted, signal = planted_signal(Calls(packed, n), 5, rng)
    write_plink(prefix, packed, table, 1 + (rng.random(n) < expit(np.log(1.5) * signal - 0.4)))
    return table.index[planted].tolist()


if __name__ == "__main__":
    print(*write_study(Path(sys.argv[1]), *map(int, sys.argv[2:])))
