"""Check the planner: a fresh study at its n should reach the wanted power.

The last scenario plans from 50 samples of a population that is known, and is also checked on new
samples of that population, which tests the factor model.

Run `python -m benchmarks.planning --help` from the top of the repository.
"""

import argparse

import numpy as np

import hdexplore as hd
from hdexplore.experiments.planner import GOALS, SamplePlan, plan_samples
from hdexplore.experiments.studies import Study, study

POPULATION = {"p": 60, "design": "blocks", "correlation": 0.8}
SCENARIOS = {
    "groups": {"p": 150, "active": 3, "design": "blocks", "snr": 1, "find": "group"},
    "heavy tails": {
        "p": 100,
        "active": 2,
        "design": "toeplitz",
        "correlation": 0.7,
        "noise": "t3",
        "snr": 0.5,
        "find": "variable",
        "method": "intervals",
        "power": 0.9,
    },
    "binary": {
        "p": 50,
        "active": 2,
        "design": "independent",
        "family": "binomial",
        "cases": 0.3,
        "snr": 1.5,
        "find": "variable",
        "power": 0.6,
    },
    "own X": {"active": 2, "snr": 0.7, "find": "variable"},
}


def verdict(plan: SamplePlan, fresh: Study) -> str:
    """The fresh power, and its distance from the wanted one in Monte Carlo errors of both."""
    row = fresh.summary.set_index("measure").loc[GOALS[plan.settings.find]]
    _, low, high = plan.curve.band(np.array([plan.n]))
    error = np.hypot(row["mc_error"], (high[0] - low[0]) / 3.92)
    distance = (row["mean"] - plan.settings.power) / error
    return f"power {row['mean']:.3f} ± {row['mc_error']:.3f} (z = {distance:+.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"of {', '.join(SCENARIOS)}; by default all")
    parser.add_argument("--repeats", type=int, default=200, help="of each plan and each check")
    parser.add_argument("--seed", type=int, default=6765)
    options = parser.parse_args()
    for name in options.scenarios or SCENARIOS:
        settings = SCENARIOS[name] | {"repeats": options.repeats, "rng": options.seed}
        if name == "own X":
            settings["design"] = hd.simulate(n=50, **POPULATION, rng=options.seed)
        plan = plan_samples(**settings)
        print(f"{name}: {plan!r}\n  fresh study: {verdict(plan, plan.check(options.repeats))}")
        if name == "own X":
            real = study(
                plan.n,
                **POPULATION | plan.settings.scenario.of_response,
                methods=["hierarchy"],
                repeats=options.repeats,
                new_x=True,
                rng=options.seed + 2,
            )
            print(f"  in the population: {verdict(plan, real)}")


if __name__ == "__main__":
    main()
