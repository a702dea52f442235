"""What the two tests add to their answer: the promise, their disagreements, and empty results."""

from collections.abc import Iterable
from itertools import chain
from math import isfinite

import pandas as pd

import hdexplore as hd
from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.catalogue import ADJUSTMENTS, HIERARCHY_METHODS, INTERVAL_METHODS, Choice
from hdexplore.methods.truth import false_variables

_LEAST_SQUARES = Choice(
    "Least squares",
    "There are enough samples to fit all variables at once, so any number of them may have an "
    "effect. Allows for heavy tails and unequal variances.",
)


def worded(sentence: str, noun: str) -> str:
    """One of our fixed sentences, with the data's own word for a variable. It holds no names."""
    return sentence.replace("variable", noun).replace("Variable", noun.capitalize())


def interval_method(fit: hd.Intervals) -> Choice:
    """The method that gave the intervals, which the default picks to suit the data."""
    return _LEAST_SQUARES if fit.least_squares else INTERVAL_METHODS[fit.method]


def withdrawal(method: Choice, *, lam_given: bool, noun: str = "variable") -> str:
    """Why no error rate is promised; nothing if one is."""
    if not method.vouched:
        return f"No error rate is promised for “{method.title}”. {worded(method.assumes, noun)}"
    if lam_given:
        return "No error rate is promised: the λ is yours, and could have been chosen to suit."
    return ""


def interval_promise(fit: hd.Intervals, alpha: float) -> str:
    """The error rate of the intervals' verdicts, or why none is promised."""
    share, noun = percent(alpha), fit.data.noun
    promise = f"This method reports a false {noun} in at most {share} of studies."
    if fit.adjustment == "benjamini-yekutieli":
        promise = f"On average, at most {share} of the {noun}s that this method reports are false."
    return withdrawal(interval_method(fit), lam_given=fit.lam_given, noun=noun) or promise


def group_promise(test: hd.HierarchicalTest) -> str:
    """The error rate of the findings, or why none is promised."""
    proviso = ", if your grouping was made without looking at the response" * bool(test.tree.labels)
    method = HIERARCHY_METHODS[test.method]
    return withdrawal(method, lam_given=test.lam_given, noun=test.data.noun) or (
        f"This method reports a false group in at most {percent(test.alpha)} of studies{proviso}."
    )


def interval_notes(fit: hd.Intervals) -> list[str]:
    adjustment = f", adjusted by {ADJUSTMENTS[fit.adjustment].title}"
    return _notes(interval_method(fit), adjustment, fit)


def group_notes(test: hd.HierarchicalTest) -> list[str]:
    return _notes(HIERARCHY_METHODS[test.method], "", test)


def _notes(method: Choice, detail: str, result: hd.Intervals | hd.HierarchicalTest) -> list[str]:
    """The method and the result's notes. What it assumes is here unless `withdrawal` says it."""
    assumes = worded(method.assumes, result.data.noun)
    named = f"Method: {method.title}{detail}. {assumes * method.vouched}"
    return [named, *(note for note in result.notes if note != method.assumes)]


def effect_unit(data: hd.Dataset) -> str:
    """What an effect is a change in. Its sign means nothing unless the event is named."""
    response = short(data.response)
    if data.family == "binomial":
        return f"the log odds of {response} = {short(data.event or '1')}"
    return "the log hazard" if data.family == "cox" else response


def with_alleles(data: hd.Dataset, names: Iterable[str]) -> list[str]:
    """Names to put beside effects. That of a SNP says which allele is counted: "rs123 (A)"."""
    if data.variants is None:
        return list(names)
    alleles = data.variants["counted"].loc[list(names)]
    return [f"{name} ({short(allele)})" for name, allele in alleles.items()]


def disagreements(fit: hd.Intervals, test: hd.HierarchicalTest) -> list[str]:
    """A sentence for each way in which the two pages judge variables differently."""
    significant = dict.fromkeys(fit.table.index[fit.table["p_adjusted"] <= test.alpha])
    # A leaf cannot be split: it is one variable, identical ones, or the indicators of a category.
    leaves: list[tuple[str, ...]] = []
    groups: list[tuple[str, ...]] = []
    for node, names in zip(test.findings.index, test.findings["variables"], strict=True):
        is_set = test.tree.flat and len(names) > 1
        (groups if is_set or len(test.tree.children(node)) else leaves).append(names)
    alone, grouped = set(chain(*leaves)), set(chain(*groups))
    cases = {
        "Significant on Intervals, but in no finding on Hierarchy": [
            name for name in significant if name not in alone and name not in grouped
        ],
        "Significant on Intervals, but found only as part of a group on Hierarchy": [
            name for name in significant if name in grouped
        ],
        "A finding on Hierarchy, but not significant on Intervals": [
            name for leaf in leaves if significant.keys().isdisjoint(leaf) for name in leaf
        ],
    }
    sentences = [f"{case}: {listing(names)}." for case, names in cases.items() if names]
    if sentences:
        sentences.append("Either test can miss what the other finds.")
    only_together = [group for group in groups if significant.keys().isdisjoint(group)]
    if only_together:
        sentences.append(
            f"Hierarchy finds {counted(len(only_together), 'group')} with no member that is "
            f"significant on Intervals. Correlated {test.data.noun}s can stand in for each other, "
            "so the data can show that one of them matters without showing which."
        )
    return sentences


def judged(fit: hd.Intervals, alpha: float) -> pd.DataFrame:
    """The table of `fit` by rising p-value, with a verdict at α and, if it is known, the truth."""
    truth = fit.data.truth
    table = fit.table.copy()
    verdict = (table["p_adjusted"] <= alpha).map({True: "significant", False: "not significant"})
    if truth is not None:
        verdict = verdict.mask(false_variables(fit, truth, alpha), "false finding")
        table.insert(list(table).index("lasso"), "truth", truth)
    if "counted" in table:
        table.insert(0, "counted", table.pop("counted"))
    table.insert(0, "verdict", verdict)
    return table.sort_values("p_value", kind="stable")


def empty_result(data: hd.Dataset, detectable: float) -> list[str]:
    """What it means that nothing was found."""
    unit = effect_unit(data)
    reach = (
        f"A typical {data.noun} would have been found four times in five if one standard deviation "
        f"of it moved {unit} by {detectable:.2g}; smaller effects are easily missed."
    )
    return [
        f"It does not show that nothing matters. {reach if isfinite(detectable) else ''}",
        "More samples help most: four times as many find effects half as large. It also helps "
        f"to add covariates that explain some of the response, or to keep fewer {data.noun}s, "
        "chosen without looking at the response.",
    ]
