"""The measures of the selection methods, the residual tests and the network."""

import numpy as np

from hdexplore.arrays import Flags
from hdexplore.errors import DataError
from hdexplore.experiments.trials import Measured, Trial
from hdexplore.methods.checks.residuals import residual_tests
from hdexplore.methods.networks.network import gaussian_network
from hdexplore.methods.selection import selection_truth
from hdexplore.methods.selection.confidence_set import model_confidence_set
from hdexplore.methods.selection.post_selection import post_selection
from hdexplore.methods.selection.stability import stability_selection

NETWORK_NODES = 30


def stability(trial: Trial) -> Measured:
    """It bounds the number of false selections by 1, and not the chance of any."""
    result = stability_selection(trial.data)
    return trial.selection(trial.columns(result.selected))


def after_selection(trial: Trial, method: str) -> Measured:
    result = post_selection(trial.data, method, 1 - trial.alpha)
    judged = selection_truth.post_selection_measures(result)
    return {
        "power": judged["power"],
        "selected": judged["intervals"],
        "selected_coverage": judged["covered"] / (judged["intervals"] or np.nan),
    }


def model_set(trial: Trial) -> Measured:
    """A variable counts as found if every model in the set needs it."""
    judged = selection_truth.model_set_measures(model_confidence_set(trial.data, trial.alpha))
    return {
        "false_any": judged["false_needed"],
        "power": judged["power"],
        "model_coverage": judged["holds_truth"],
    }


def residuals(trial: Trial) -> Measured:
    """Simulated signals are linear, so only an unequal variance can be a true alarm."""
    rejected = residual_tests(trial.data).table["p_adjusted"] <= trial.alpha
    if "noise" not in trial.simulation:
        return {"alarm": bool(rejected.any())}
    true = (rejected.index == "unequal variance") & (trial.simulation["noise"] == "unequal")
    return {"alarm": bool(rejected.any()), "false_any": bool(rejected[~true].any())}


def network(trial: Trial) -> Measured:
    """Among the first few variables, whose true edges follow from the design."""
    names = trial.data.names[:NETWORK_NODES]
    true = _true_edges(trial, len(names))
    edges = gaussian_network(trial.data, names, trial.alpha).edges
    ends = ([names.index(name) for name in edges[end]] for end in ("source", "target"))
    hits = true[tuple(np.array(end, np.int64) for end in ends)]
    return {
        "false_any": not hits.all(),
        "false_count": int(np.sum(~hits)),
        "edge_power": hits.sum() / (np.triu(true, 1).sum() or np.nan),
    }


def _true_edges(trial: Trial, count: int) -> Flags:
    simulation, places = trial.simulation, np.arange(count)
    block = places // simulation.get("block_size", 1)
    same_block, every = block == block[:, None], np.ones((count, count), np.bool_)
    by_design = {
        "independent": ~every,
        "toeplitz": abs(places - places[:, None]) == 1,
        "equicorrelated": every,
        "factors": every,
        "blocks": same_block,
        "genotypes": same_block,
    }
    if simulation.get("design") not in by_design:
        raise DataError("The true network is known only for a simulated design.")
    return np.asarray(by_design[simulation["design"]] & (simulation["correlation"] != 0))
