"""Compare findings with the truth, where the response was simulated."""

import pandas as pd

from hdexplore.methods.groups.hierarchy import HierarchicalTest
from hdexplore.methods.variables.intervals import Intervals


def false_findings(test: HierarchicalTest, truth: "pd.Series[float]") -> "pd.Series[bool]":
    """For each finding, whether it holds no variable with an effect."""
    active = set(truth.index[truth != 0])
    false = [active.isdisjoint(variables) for variables in test.findings["variables"]]
    return pd.Series(false, test.findings.index, bool)


def false_variables(fit: Intervals, truth: "pd.Series[float]", alpha: float) -> "pd.Series[bool]":
    """For each row, whether it is significant though neither it nor a twin has an effect."""
    active, table = set(truth.index[truth != 0]), fit.table
    null = [active.isdisjoint((name, *twins)) for name, twins in table["identical_to"].items()]
    return (table["p_adjusted"] <= alpha) & pd.Series(null, table.index, bool)
