"""The sentences that say what a page shows."""

import numpy as np
import pandas as pd

import hdexplore as hd
from hdexplore.data.wording import counted, listing, short
from hdexplore.methods.correlation import CorrelationOverview

_TIGHT = 0.8
_ABOVE_CHANCE = 0.1


def describe(data: hd.Dataset) -> str:
    """What the data hold."""
    kind = {"binomial": "the yes/no response ", "cox": "the survival time "}.get(data.family, "")
    events = "" if data.status is None else f" ({counted(int(data.status.sum()), 'event')})"
    names = list(data.covariates.columns)
    allowing = f", allowing for {listing(names, 3)}" if names else ""
    return (
        f"These data have {counted(data.n, 'sample')} and {counted(data.p, data.noun)} "
        f"to explain {kind}{short(data.response)}{events}{allowing}."
    )


def describe_truth(data: hd.Dataset) -> str:
    if data.truth is None:
        return ""
    if active := active_variables(data):
        matter = "matters" if len(active) == 1 else "matter"
        return f"The response is simulated: only {listing(active)} truly {matter}."
    return f"The response is simulated: no {data.noun} truly matters."


def active_variables(data: hd.Dataset) -> list[str]:
    """The variables known to have an effect."""
    return [] if data.truth is None else list(data.truth.index[data.truth != 0])


def describe_correlation(overview: CorrelationOverview, noun: str) -> str:
    """What the correlations mean for the findings to come."""
    if len(overview.nearest) == 0:
        return ""
    typical, chance = np.median(overview.nearest), np.median(overview.chance)
    facts = (
        f"A typical {noun} has a correlation of {typical:.2f} with its closest partner, "
        f"where chance gives {chance:.2f}"
    )
    if typical - chance < _ABOVE_CHANCE and typical < _TIGHT:
        return f"{facts}, so most {noun}s can be told apart."
    if typical < _TIGHT:
        return f"{facts}, so a weak effect may be traced only to a group."
    return f"{facts}, so expect to find groups more often than single {noun}s."


def intervals(data: hd.Dataset, table: pd.DataFrame) -> str:
    """Which variables are significant, in a table with a `verdict` column."""
    found, covered = [], set()
    for name, twins in table.loc[table["verdict"] != "not significant", "identical_to"].items():
        if name not in covered:  # Identical columns share one effect, so none is named alone.
            found.append(f"{name} (or an identical column)" if twins else str(name))
            covered.update(twins)
    link = f"linked to {short(data.response)}, allowing for all other {data.noun}s"
    if not found:
        return f"No single {data.noun} can be shown to be {link}."
    return f"{listing(found)} {'is' if len(found) == 1 else 'are'} {link}."


def intervals_against_truth(data: hd.Dataset, table: pd.DataFrame) -> str:
    """How the significant variables compare with the truth, if it is known."""
    if data.truth is None:
        return ""
    active = active_variables(data)
    found = table.index[table["verdict"] == "significant"].intersection(active)
    false = list(table.index[table["verdict"] == "false finding"])
    score = f"True effects found: {len(found):,} of {len(active):,}. " if active else ""
    return score + (f"False findings: {listing(false)}." if false else "No false finding.")


def agreement(found: pd.DataFrame, noun: str = "variable") -> str:
    """Where the methods of `Comparison.found` agree."""
    votes, count = found.sum(axis=1), found.shape[1]
    if count == 1:
        return f"Only the default ran. It finds {listing(votes.index[votes > 0]) or 'nothing'}."
    if not votes.any():
        return f"None of the {count} methods finds a single {noun}."
    by_all, by_some = votes.index[votes == count], votes.index[votes.between(1, count - 1)]
    sentence = (
        f"{'Both' if count == 2 else f'All {count}'} methods find {listing(by_all)}"
        if len(by_all)
        else f"No {noun} is found by {'both' if count == 2 else f'all {count}'} methods"
    )
    if len(by_some) == 0:
        return f"{sentence}, and nothing else."
    return f"{sentence}. They disagree on {listing(by_some)}."


def against_lasso(title: str, cv: hd.CrossValidation, lasso: hd.CrossValidation) -> str:
    """How well another estimator predicts, on the same folds."""
    own, other = (f"{c.mean.min():.3g} ± {c.se[c.mean.argmin()]:.2g}" for c in (cv, lasso))
    return (
        f"{title} at its best λ has a cross-validated {cv.loss} of {own}, where the Lasso has "
        f"{other}. Lower is better."
    )
