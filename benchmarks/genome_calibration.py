"""Measure error rates and power on genotype files with a known truth, under default settings.

Run `python -m benchmarks.genome_calibration --help` from the top of the repository.
"""

import argparse
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import hdexplore as hd
from benchmarks import datasets, genomes
from benchmarks.calibration import HEADINGS, summary
from hdexplore.arrays import Floats
from hdexplore.data.genotypes.calls import Calls, pack
from hdexplore.data.simulation import survival_times

SIGNALS = [(0, 0.0), (3, 0.1), (5, 0.5), (3, 2.0), (10, 4.0)]
"""Active SNPs, and the variance that they give over that of everything else."""

_VARIANTS = 20_000


@dataclass(frozen=True)
class Cohort:
    """Complete calls, and what resembles what apart from them."""

    dosages: np.ndarray
    table: pd.DataFrame
    shared: Callable[[], Floats] | None = None
    """Draws a confounder of variance 1."""


def mice(_rng: np.random.Generator, folder: Path) -> Cohort:
    data = datasets.read_mice(folder, "bmi")  # Every mouse has this response.
    return Cohort(data.to_frame().to_numpy(np.int8).T, data.variants)


def mice_in_litters(rng: np.random.Generator, folder: Path) -> Cohort:
    """Siblings, as far as the calls tell, share an environment."""
    whole = mice(rng, folder)
    kinship = np.corrcoef((whole.dosages - whole.dosages.mean(axis=1, keepdims=True)).T)
    litter = np.arange(len(kinship))
    for mouse in range(len(litter)):
        if litter[mouse] == mouse:
            litter[(kinship[mouse] > 0.35) & (litter > mouse)] = mouse
    return Cohort(whole.dosages, whole.table, lambda: rng.normal(size=len(litter))[litter])


def _simulated(founders: int, rng: np.random.Generator, **how: float) -> Cohort:
    table = genomes.variant_table(_VARIANTS)
    packed, n = genomes.packed_genome(founders, table, rng, **how), founders
    n += founders // 2 * how.get("children", 0)
    dosages = Calls(packed, n).values(np.arange(_VARIANTS), np.arange(n))
    return Cohort(dosages.astype(np.int8), table)


def unrelated(rng: np.random.Generator, _folder: Path) -> Cohort:
    return _simulated(1000, rng)


def families(rng: np.random.Generator, _folder: Path) -> Cohort:
    """200 couples with three children each, who share an environment."""
    cohort, family = _simulated(400, rng, children=3), np.arange(1000)
    family = np.where(family < 400, family // 2, family % 200)
    return Cohort(cohort.dosages, cohort.table, lambda: rng.normal(size=200)[family])


def populations(rng: np.random.Generator, _folder: Path, drift: float) -> Cohort:
    """Two that differ in allele frequencies and in the mean response."""
    cohort = _simulated(1000, rng, populations=2, drift=drift)
    return Cohort(cohort.dosages, cohort.table, lambda: 2.0 * (np.arange(1000) % 2) - 1)


@dataclass(frozen=True)
class Scenario:
    cohort: Callable[[np.random.Generator, Path], Cohort]
    missing: float = 0.0
    binary: bool = False
    survival: bool = False
    polygenic: bool = False
    """Whether every SNP has a small effect. A false finding is then one with no planted SNP."""


SCENARIOS = {
    "mice": Scenario(mice),
    "mice-missing": Scenario(mice, missing=0.02),
    "mice-binary": Scenario(mice, binary=True),
    "mice-litters": Scenario(mice_in_litters),
    "unrelated": Scenario(unrelated),
    "unrelated-missing": Scenario(unrelated, missing=0.02),
    "families": Scenario(families),
    "families-binary": Scenario(families, binary=True),
    "populations": Scenario(partial(populations, drift=1.5)),
    "close-populations": Scenario(partial(populations, drift=0.5)),
    "populations-binary": Scenario(partial(populations, drift=1.5), binary=True),
    "mice-survival": Scenario(mice, survival=True),
    "unrelated-survival": Scenario(unrelated, survival=True),
    "families-survival": Scenario(families, survival=True),
    "populations-survival": Scenario(partial(populations, drift=1.5), survival=True),
    "polygenic": Scenario(unrelated, polygenic=True),
    "mice-polygenic": Scenario(mice, polygenic=True),
}


def cases(
    name: str, folder: Path, seed: int, repeats: int, number: int
) -> Iterator[tuple[str, hd.Dataset]]:
    """Responses on one file. A confounder or a polygenic background gives half of the noise."""
    scenario, rng = (
        SCENARIOS[name],
        np.random.default_rng([seed, zlib.crc32(name.encode()), number]),
    )
    cohort = scenario.cohort(rng, folder)
    p, n = cohort.dosages.shape
    seen = np.where(rng.random((p, n), np.float32) < scenario.missing, -1, cohort.dosages)
    with tempfile.TemporaryDirectory() as temporary:
        prefix = Path(temporary) / "cohort"
        # The file's sexes are made up, so the X chromosome goes in as one more autosome.
        chromosomes = cohort.table["chromosome"].astype(str).replace("X", "20")
        table = cohort.table.assign(chromosome=chromosomes)
        genomes.write_plink(prefix, pack(seen), table, rng.normal(size=n))
        base = hd.read_data(f"{prefix}.bed")
        x = cohort.dosages[table.index.get_indexer(base.names)].astype(np.float32)
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        for count, snr in SIGNALS * repeats:
            truth, noise = np.zeros(base.p), rng.normal(size=n)
            active = rng.choice(base.p, count, replace=False)
            truth[active] = rng.choice([-1, 1], count) * rng.uniform(1, 1.3, count)
            signal = truth[active] @ x[active]
            other = cohort.shared() if cohort.shared else None
            if scenario.polygenic:
                other = rng.standard_normal(base.p, np.float32) @ x / np.sqrt(base.p)
            y = signal * np.sqrt(snr / (signal.var() or 1))
            status = None
            if scenario.survival:
                y, status = survival_times(1.5 * y + (0 if other is None else other), 0.5, rng)
            elif scenario.binary:
                y = rng.random(n) < expit(1.5 * y - 0.8 + (0 if other is None else other))
            else:
                y = y + (noise if other is None else (noise + other) / np.sqrt(2))
            yield f"{count} at {snr:g}", base.with_response(y, truth=truth, status=status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"of {', '.join(SCENARIOS)}; by default all")
    parser.add_argument("--draws", type=int, default=4, help="files for each scenario")
    parser.add_argument("--repeats", type=int, default=10, help="of each signal on each file")
    parser.add_argument("--seed", type=int, default=7321)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="cores; by default all")
    parser.add_argument("--data-dir", type=Path, default=datasets.DEFAULT_FOLDER)
    options = parser.parse_args()
    for name in options.scenarios or SCENARIOS:
        draw = partial(cases, name, options.data_dir, options.seed, options.repeats)
        with hd.threads(options.jobs):
            rows = hd.study(draw=draw, methods=["hierarchy"], repeats=options.draws).repeats
        runs = rows[list(HEADINGS["hierarchy"])].rename(columns=HEADINGS["hierarchy"])
        runs = runs.assign(scenario=name, design=name, signal=rows["case"], draw=rows["repeat"])
        print(summary(runs, ["scenario"]), summary(runs, ["signal"]), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
