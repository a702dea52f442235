"""CPU seconds to read each genotype format on one thread, beside plink2 converting it to .pgen.

python -m benchmarks.genotype_reading [SAMPLES [VARIANTS]]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hdexplore as hd
from benchmarks.genomes import write_study
from hdexplore.data import read_table

_EXPORTS = {
    "bed": ("--make-bed", "--bfile bed"),
    "pgen": ("--make-pgen", "--pfile pgen"),
    "vcf": ("--export vcf", "--vcf vcf.vcf"),
    "vcf.gz": ("--export vcf bgz", "--vcf vcf.gz.vcf.gz"),
    "raw": ("--export A", None),
}


def _plink(options: str, folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    line = ["plink2", "--threads", "1", "--memory", "2000", *options.split()]
    subprocess.run(line, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(n: int = 2_000, p: int = 20_000) -> None:
    print(f"{n:,} samples, {p:,} variants\nformat        MB  hdexplore  plink2")
    with tempfile.TemporaryDirectory() as folder, hd.threads(1):
        write_study(Path(folder, "study"), n, p)
        for name, (export, source) in _EXPORTS.items():
            _plink(f"--bfile study {export} --out {name}", folder)
            path = Path(folder, f"{name}.{name}")
            read_table(path)
            start = time.process_time()
            read_table(path)
            ours = time.process_time() - start
            theirs = f"{_plink(f'{source} --make-pgen --out copy', folder):.2f}" if source else ""
            print(f"{name:8}{path.stat().st_size / 1e6:8.0f}{ours:11.2f}{theirs:>8}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
