"""What a study measures in each repeat, and the Monte Carlo error of the means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from hdexplore.arrays import Floats

LOCATED = 20
"""A finding of at most so many variables locates its members."""

Z = float(ndtri(0.975))


@dataclass(frozen=True)
class Measure:
    """A number that one repeat gives.

    Attributes:
        meaning: What its mean over the repeats is.
        share: Whether it lies between 0 and 1.
        nominal: What a valid method makes of the mean: at most α, or at least 1 - α.
    """

    title: str
    meaning: str
    share: bool = True
    nominal: Literal["alpha", "level"] | None = None

    def target(self, alpha: float) -> float | None:
        return {"alpha": alpha, "level": 1 - alpha, None: None}[self.nominal]


MEASURES = {
    "false_any": Measure(
        "Any false finding", "The share of repeats with a false finding.", nominal="alpha"
    ),
    "false_count": Measure("False findings", "The number of false findings.", share=False),
    "power": Measure("Found alone", "The share of true variables that are found by themselves."),
    "group_power": Measure(
        "Found alone or in a group",
        f"The share of true variables that are found alone or in a group of at most {LOCATED}.",
    ),
    "any_power": Measure("Anything found", "The share of repeats with a true finding of any size."),
    "resolution": Measure(
        "Resolution",
        "The sum of 1/size over the true findings, per true variable: 100% if each is found alone.",
    ),
    "coverage": Measure(
        "Coverage of true effects",
        "The share of true variables whose interval holds their effect.",
        nominal="level",
    ),
    "null_coverage": Measure(
        "Coverage of zeros",
        "The share of the other variables whose interval holds 0.",
        nominal="level",
    ),
    "width": Measure(
        "Interval width",
        "The median width of a repeat's intervals, per standard deviation of the variable.",
        share=False,
    ),
    "screening": Measure(
        "All true ones selected", "The share of repeats in which every true variable is selected."
    ),
    "selected": Measure("Number selected", "The number of variables selected.", share=False),
    "prediction_error": Measure(
        "Prediction error",
        "The mean square of X(β̂ − β) over the samples, where the noise has variance 1.",
        share=False,
    ),
    "selected_coverage": Measure(
        "Coverage after selection",
        "The share of a repeat's intervals that hold their target in the selected model.",
        nominal="level",
    ),
    "model_coverage": Measure(
        "Set holds a true model",
        "The share of repeats in which some model of the set has only true variables.",
        nominal="level",
    ),
    "alarm": Measure("Model rejected", "The share of repeats in which a residual test rejects."),
    "edge_power": Measure("Edges found", "The share of the network's true edges that are found."),
}


def described(key: str) -> Measure:
    """The entry of a measure, or a plain one for a measure that a user's own method reports."""
    return MEASURES.get(key) or Measure(key, "", share=False)


def summarise(repeats: pd.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pd.DataFrame:
    """A row per group and measure: its mean, Monte Carlo error, 95% interval and count.

    A repeat in which a measure has no meaning, such as power with no true effect, does not count.
    """
    rows = []
    values = repeats[list(measures)].to_numpy(np.float64)
    groups = repeats.groupby(list(by), sort=False, dropna=False).ngroup().to_numpy()
    labels = repeats[list(by)].drop_duplicates().itertuples(index=False)
    for group, label in enumerate(labels):
        for key, column in zip(measures, values[groups == group].T, strict=True):
            if len(known := column[~np.isnan(column)]):
                rows.append((*label, key, *mean_of(known, share=described(key).share), len(known)))
    return pd.DataFrame(
        rows, columns=[*by, "measure", "mean", "mc_error", "low", "high", "repeats"]
    )


def mean_of(values: Floats, *, share: bool) -> tuple[float, float, float, float]:
    """The mean of independent repeats, its standard error, and a 95% interval.

    A share gets Wilson's interval, which does not shrink to a point when no repeat differs, for
    as many yes/no trials as would give its standard error (Kish's effective sample size).
    """
    count, mean = len(values), float(values.mean())
    error = float(values.std(ddof=1) / np.sqrt(count)) if count > 1 and mean < np.inf else np.nan
    if not share:
        reach = float(stdtrit(count - 1, 0.975)) * error
        return mean, error, mean - reach, mean + reach
    trials = mean * (1 - mean) / error**2 if error > 1e-12 else count
    centre = (trials * mean + Z**2 / 2) / (trials + Z**2)
    reach = Z * np.sqrt(trials * mean * (1 - mean) + Z**2 / 4) / (trials + Z**2)
    return mean, error, min(max(centre - reach, 0), mean), max(min(centre + reach, 1), mean)
