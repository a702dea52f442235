"""Time the repeats of a study of both default tests at n = 100, p = 400.

Run `python -m benchmarks.study_speed` from the top of the repository, on a quiet machine.
"""

import argparse
import time

import hdexplore as hd
from hdexplore.experiments.settings import Scenario, StudySettings
from hdexplore.experiments.studies import run_study


def timed(title: str, design: str, rng: int, repeats: int) -> None:
    settings = StudySettings(Scenario(n=100, p=400, design=design), repeats=repeats, rng=rng)
    begun, shown = time.perf_counter(), []
    run_study(settings, watch=lambda _: shown.append(time.perf_counter() - begun))
    print(f"{title}: first result {shown[0]:.2f} s, all {time.perf_counter() - begun:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=200)
    repeats = parser.parse_args().repeats
    hd.hierarchical_test(hd.simulate())  # Compiles the kernels, if that has not been done.
    timed("toeplitz, workers not yet started", "toeplitz", 1, repeats)
    for design in ("toeplitz", "blocks", "independent"):
        timed(design, design, 2, repeats)
    with hd.threads(1):
        timed("toeplitz, one core", "toeplitz", 2, repeats)


if __name__ == "__main__":
    main()
