"""Compare what the selection methods say with the truth, where the response was simulated.

A measure is NaN in a run to which it does not apply.
"""

import numpy as np

from hdexplore.data.dataset import Dataset
from hdexplore.methods.selection.distinct import Distinct
from hdexplore.methods.selection.model_set import ModelSet
from hdexplore.methods.selection.post_selection import PostSelection
from hdexplore.methods.selection.stability import StabilitySelection


def count_active(data: Dataset) -> int:
    """How many variables have an effect, with identical ones and a category counted once."""
    return len(np.unique(Distinct.of(data).of_name[np.asarray(data.truth) != 0]))


def stability_measures(result: StabilitySelection) -> dict[str, float]:
    """The number of false selections, and the shares of true variables selected and stable."""
    table, active = result.table, count_active(result.data) or np.nan
    return {
        "false_selections": float(np.sum(table["selected"] & ~table["active"])),
        "power": np.sum(table["selected"] & table["active"]) / active,
        "stable_power": np.sum(table["stable"] & table["active"]) / active,
    }


def post_selection_measures(result: PostSelection) -> dict[str, float]:
    """How many intervals there are and how many cover, and the share of true variables found."""
    table, active = result.table.dropna(subset="target"), count_active(result.data) or np.nan
    naive = table["naive_target"].between(table["naive_low"], table["naive_high"])
    return {
        "intervals": float(len(table)),
        "covered": float(table["target"].between(table["ci_low"], table["ci_high"]).sum()),
        "naive_covered": float(naive.sum()),
        "power": np.sum(table["active"] & (table["p_adjusted"] <= 1 - result.level)) / active,
    }


def model_set_measures(result: ModelSet) -> dict[str, float]:
    """What the set got right, if the true model is small enough, and whether it misleads.

    `holds_truth` is the default's promise: some model has only true variables. `survived` says that
    all of those were candidates, and `listed` that the set has the model of exactly those.
    """
    true = set(result.candidates.index[result.candidates["active"]])
    active = count_active(result.data)
    survived = len(true) == active
    small = {
        "holds_truth": float(any(map(true.issuperset, result.minimal["variables"]))),
        "survived": float(survived),
        "listed": float(survived and result.p_value(true) >= result.alpha),
    }
    return {
        name: value if active <= result.max_size else np.nan for name, value in small.items()
    } | {
        "false_needed": float(not true.issuperset(result.needed)),
        "false_role": float(any(map(true.isdisjoint, result.roles))),
        "power": len(true.intersection(result.needed)) / (active or np.nan),
        "empty": float(result.count == 0),
    }
