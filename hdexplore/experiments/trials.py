"""One repeat of a study, and what each method makes of it when judged against the truth."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.experiments.measures import LOCATED
from hdexplore.methods.catalogue import HIERARCHY_METHODS, INTERVAL_METHODS
from hdexplore.methods.default.start import Start
from hdexplore.methods.groups.search import search_from
from hdexplore.methods.lasso.estimators import cross_validate_estimator, estimator_path
from hdexplore.methods.model import column_numbers
from hdexplore.methods.variables.desparsified import intervals_from

Measured = dict[str, float]


@dataclass(frozen=True, eq=False)
class Trial:
    """A data set with a known truth, and what the methods of one repeat share.

    No response can tell identical columns apart, so they count as one variable with their joint
    effect. Arrays here run over these distinct columns.
    """

    data: Dataset
    alpha: float
    simulation: Mapping[str, Any] = field(default_factory=dict)
    """The settings of `simulate`, unless the data come from a user's own draw."""

    @cached_property
    def start(self) -> Start:
        """With the default seed, so that the repeat gives the same answer wherever it is opened."""
        return Start.of(self.data, None, 0)

    @cached_property
    def effects(self) -> Floats:
        """The true effects, per standard deviation."""
        return self.standardised(np.asarray(self.data.truth))

    @cached_property
    def active(self) -> Flags:
        return abs(self.effects) > 1e-12

    def standardised(self, coefficients: Floats) -> Floats:
        """From a coefficient for each variable in the data's units."""
        twins = find_twins(self.data.design)
        joint = np.bincount(twins.set_of, coefficients * self.data.design.scale * twins.sign)
        return np.asarray(joint, np.float64)

    def columns(self, names: Iterable[str]) -> Ints:
        """The distinct columns of the named variables."""
        return np.unique(
            find_twins(self.data.design).set_of[column_numbers(self.data, list(names))]
        )

    def discoveries(self, columns: Ints) -> Measured:
        """How true it is to say that each of these distinct columns has an effect."""
        true = int(self.active[columns].sum())
        false = len(columns) - true
        return {
            "false_any": false > 0,
            "false_count": false,
            "power": true / (self.active.sum() or np.nan),
        }

    def selection(self, columns: Ints) -> Measured:
        """The `discoveries` of a selection, with its size and whether it misses nothing."""
        judged = self.discoveries(columns)
        screening = judged["power"] == 1 if self.active.any() else np.nan
        return judged | {"screening": screening, "selected": len(columns)}

    def prediction_error(self, effects: Floats) -> float:
        """Of estimated effects per standard deviation. For a binary response, in log odds."""
        design, error = find_twins(self.data.design).design, effects - self.effects
        wrong = np.flatnonzero(error)
        residual = np.zeros(design.n)
        for block in design.blocks():
            if len(some := wrong[(block.start <= wrong) & (wrong < block.stop)]):
                residual += error[some] @ design.columns(some)
        return float(np.mean(residual**2))


def hierarchy(trial: Trial, method: str) -> Measured:
    """A finding is true if it holds a variable with an effect."""
    HIERARCHY_METHODS[method].check(trial.data)
    search = search_from(trial.start, method)
    nodes, tree = search.findings(trial.alpha), search.tree
    active = np.asarray(trial.data.truth) != 0
    members = [tree.columns(node) for node in nodes]
    hits = np.array([active[columns].sum() for columns in members])
    sizes = np.array([len(columns) for columns in members])
    is_leaf = np.array([len(tree.children(node)) == 0 for node in nodes], np.bool_)
    count = active.sum() or np.nan
    return {
        "false_any": bool((hits == 0).any()),
        "false_count": int((hits == 0).sum()),
        "power": hits[is_leaf].sum() / count,
        "group_power": hits[is_leaf | (sizes <= LOCATED)].sum() / count,
        "any_power": bool(hits.any()) if active.any() else np.nan,
        "resolution": (1 / sizes[hits > 0]).sum() / count,
    }


def intervals(trial: Trial, method: str) -> Measured:
    """Intervals of level 1 - α, and the variables whose adjusted p-value is at most α."""
    INTERVAL_METHODS[method].check(trial.data)
    table = _by_distinct_column(trial, method, None)
    judged = trial.discoveries(table.index[table["p_adjusted"] <= trial.alpha].to_numpy())
    if len(table) < len(trial.active):  # A shortlist follows y, and would bias the coverage.
        if not trial.active.any():
            return judged
        table = _by_distinct_column(
            trial, method, find_twins(trial.data.design).first[trial.active]
        )
    columns = table.index.to_numpy()
    scale = find_twins(trial.data.design).design.scale[columns]
    low, high = (table[end].to_numpy() * scale for end in ("ci_low", "ci_high"))
    effects, active = trial.effects[columns], trial.active[columns]
    covered = (low <= effects) & (effects <= high)
    return judged | {
        "coverage": mean(covered[active]),
        "null_coverage": mean(covered[~active]),
        "width": float(np.median(np.where(np.isnan(low), 0, high - low))),  # NaN ends: empty.
    }


def _by_distinct_column(trial: Trial, method: str, rows: Ints | None) -> pd.DataFrame:
    table = intervals_from(trial.start, method, 1 - trial.alpha, rows).table
    twins, places = find_twins(trial.data.design), column_numbers(trial.data, list(table.index))
    sets = twins.set_of[places]
    return table.set_axis(sets).iloc[np.flatnonzero(twins.first[sets] == places), :]


def lasso(trial: Trial) -> Measured:
    """The Lasso from which the tests start, with its selection taken for findings."""
    pilot = trial.start.pilot
    effects = pilot.coef_of(np.arange(len(trial.active)))
    return trial.selection(pilot.support) | {"prediction_error": trial.prediction_error(effects)}


def estimator(trial: Trial, name: str) -> Measured:
    """An estimator at the λ that predicts best."""
    data = trial.data
    lam = cross_validate_estimator(data, name).lambda_min
    fitted = estimator_path(data, name, [lam]).at(lam).reindex(list(data.names), fill_value=0.0)
    effects = trial.standardised(np.asarray(fitted, np.float64))
    selects = {} if name == "ridge" else trial.selection(np.flatnonzero(effects))
    return selects | {"prediction_error": trial.prediction_error(effects)}


def mean(values: Floats | Flags) -> float:
    """NaN, which a study leaves out, if there are none."""
    return float(values.mean()) if len(values) else np.nan
