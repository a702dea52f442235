"""Time genome-wide analyses from files to findings, each in a process of its own, beside plink2.

Run `python -m benchmarks.genome_speed --help` from the top of the repository.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import genomes
from hdexplore.data.genotypes.calls import Calls

_ONE = """
import sys, hdexplore as hd
prefix, threads = sys.argv[1], int(sys.argv[2])
with hd.threads(threads):
    findings = hd.hierarchical_test(hd.read_data(prefix + ".bed")).findings
findings.to_pickle(prefix + ".findings")
"""
_MANY = """
import sys, hdexplore as hd
prefix, names = sys.argv[1], sys.argv[2:]
result = hd.many_responses(hd.read_responses(prefix + ".bed", names, phenotypes=prefix + ".pheno"))
result.findings.to_pickle(prefix + ".findings")
"""


def measured(*command: object, threads: int | None = None) -> tuple[float, float]:
    """Seconds by the clock, and the most memory in GB, mapped files included."""
    # plink2 is several times slower if OpenBLAS starts threads beside its own.
    limit = {"OPENBLAS_NUM_THREADS": "1"} if command[0] == "plink2" else {}
    limit |= {} if threads is None else {"LOKY_MAX_CPU_COUNT": str(threads)}
    begun = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | limit
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    return time.perf_counter() - begun, usage.ru_maxrss / 2**20


def simulated(prefix: Path, n: int, p: int, seed: int) -> list[str]:
    """Made in another process, whose memory would otherwise count towards those started later."""
    command = [sys.executable, "-m", "benchmarks.genomes", *map(str, (prefix, n, p, seed))]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def ours(prefix: Path, threads: int) -> tuple[float, float]:
    return measured(sys.executable, "-c", _ONE, prefix, threads)


def study(folder: Path, seed: int, scale: float) -> None:
    """4,700 x 380,000, a tenth of it, and 200 x 214,000."""
    small, prefix, cores = folder / "tenth", folder / "study", os.cpu_count() or 1
    n, p, wide = (round(scale * size) for size in (4_700, 380_000, 214_000))
    simulated(small, n, p // 10, seed)
    ours(small, cores)  # compiles the kernels
    planted = simulated(prefix, n, p, seed)
    for threads in sorted({1, cores}):
        glm = "--glm", "allow-no-covars", "--threads", threads, "--out", folder / "plink"
        peer, _ = measured("plink2", "--bfile", prefix, *glm)
        seconds, memory = ours(prefix, threads)
        analyse = "-c", "from hdexplore.cli import main; main()", "analyse", f"{prefix}.bed"
        out = folder / f"report{threads}"
        whole, most = measured(sys.executable, *analyse, "--out", out, threads=threads)
        print(
            f"{n:,} x {p:,} on {threads}: plink2 {peer:.1f} s; findings {seconds:.1f} s "
            f"({seconds / peer:.2f}x), {memory:.2f} GB; hdexplore analyse {whole:.1f} s "
            f"({whole / peer:.2f}x), {most:.2f} GB; {seconds / ours(small, threads)[0]:.1f} times "
            "a tenth of the SNPs"
        )
    groups = pd.read_pickle(f"{prefix}.findings")["variables"]
    sizes = [min((len(group) for group in groups if snp in group), default=None) for snp in planted]
    false = sum(set(planted).isdisjoint(group) for group in groups)
    print(f"Planted SNPs lie in findings of {sizes}; {false} findings are false")
    simulated(folder / "wide", 200, wide, seed)
    seconds, memory = ours(folder / "wide", cores)
    print(f"200 x {wide:,}: {seconds:.1f} s, {memory:.2f} GB")


def responses(folder: Path, seed: int, scale: float) -> None:
    """1,525 x 1,000,000 with 79 responses, each with three SNPs that explain 5% apiece."""
    n, p, count = (round(scale * size) for size in (1_525, 1_000_000, 79))
    prefix, rng = folder / "many", np.random.default_rng(seed)
    simulated(prefix, n, p, seed)
    calls = Calls(np.memmap(f"{prefix}.bed", np.uint8, "r", 3, (p, -(-n // 4))), n)
    planted, table = {}, {"FID": [f"p{i}" for i in range(n)]}
    table["IID"] = table["FID"]
    for name in (f"trait{k}" for k in range(1, count + 1)):
        snps, signal = genomes.planted_signal(calls, 3, rng)
        planted[name] = {f"snp{j + 1}" for j in snps}
        table[name] = np.sqrt(0.05) * signal + rng.normal(0, np.sqrt(0.85), n)
    pd.DataFrame(table).to_csv(f"{prefix}.pheno", sep="\t", index=False)
    one, _ = measured(sys.executable, "-c", _MANY, prefix, "trait1")
    seconds, memory = measured(sys.executable, "-c", _MANY, prefix, *planted)
    found = pd.read_pickle(f"{prefix}.findings")
    false = [
        planted[name].isdisjoint(group) for name, group in found[["response", "variables"]].values
    ]
    print(
        f"{n:,} x {p:,}: one response {one:.1f} s; {count} responses {seconds:.1f} s "
        f"({seconds / one:.1f}x), {memory:.2f} GB; {len(found)} findings, {sum(false)} false"
    )


def main() -> None:
    jobs = {"study": study, "responses": responses}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(jobs)}; by default all")
    parser.add_argument("--seed", type=int, default=7321)
    parser.add_argument("--scale", type=float, default=1, help="a share of every size, for a trial")
    options = parser.parse_args()
    for name in options.jobs or jobs:
        with tempfile.TemporaryDirectory() as folder:
            jobs[name](Path(folder), options.seed, options.scale)


if __name__ == "__main__":
    main()
