"""What each check means for the findings, and what to do next."""

from dataclasses import dataclass
from math import ceil, floor

import pandas as pd

from hdexplore.data.wording import counted, listing, percent, short
from hdexplore.methods.checks.diagnostics import DesignDiagnostics
from hdexplore.methods.checks.missing import MissingSensitivity, columns_with_gaps
from hdexplore.methods.checks.residuals import RESIDUAL_METHODS, ResidualTests

_NARROW = 0.9  # an irrepresentable value
_WELL_POSED = 0.1  # a compatibility constant


@dataclass(frozen=True)
class Reading:
    """A check's answer in one sentence, the next step, and how far the answer can be trusted."""

    answer: str
    advice: str
    caveat: str


def term(factors: tuple[str, ...]) -> str:
    """A product of variables, as in "age²" and "age × dose"."""
    if len(factors) > 1 and len(set(factors)) == 1:
        return short(factors[0]) + "²³"[len(factors) - 2]
    return " × ".join(map(short, factors))


def residual_table(tests: ResidualTests, alpha: float) -> pd.DataFrame:
    """The tests with their verdicts. Only a significant one names a suspect."""
    table = tests.table
    failed = table["p_adjusted"] <= alpha
    return table.assign(
        verdict=failed.map({True: "significant", False: "not significant"}),
        suspect=table["suspect"].map(term).where(failed, ""),
    )[["verdict", "p_value", "p_adjusted", "suspect"]].rename(str.capitalize)


def residual_notes(tests: ResidualTests) -> list[str]:
    along = listing([*tests.variables, *map(str, tests.data.covariates.columns)], 8)
    looked = f"The tests look along {along}, and compare with {tests.draws:,} simulated fits."
    return [looked] * bool(along) + list(tests.notes)


def fill_table(result: MissingSensitivity) -> pd.DataFrame:
    """The fills as text, since a category's are no numbers."""
    fills = result.fills[["low", "high"]].map(lambda v: v if isinstance(v, str) else f"{v:.3g}")
    return result.fills[["gaps"]].join(fills.add_suffix("_fill"))


def of_residuals(tests: ResidualTests, alpha: float) -> Reading:
    failed = tests.table.loc[tests.table["p_adjusted"] <= alpha, "suspect"].to_dict()
    response, binary = short(tests.data.response), tests.data.family == "binomial"
    noun = tests.data.noun
    where = {name: f", most of all along {term(s)}" * bool(s) for name, s in failed.items()}
    if "nonlinearity" in failed:
        also = " and vary unevenly" * ("unequal variance" in failed)
        answer = (
            f"The residuals bend{also}, so treat the findings with care: effects are averages "
            f"over a curve, and a {noun} may be found only because it mimics that curve."
        )
        remedy = "Add" if binary else f"Transform {response}, perhaps by a logarithm, or add"
        advice = (
            f"The pattern shows in the plot{where['nonlinearity']}. {remedy} the term as a "
            "column, and see whether the findings stay."
        )
    elif "unequal variance" in failed:
        answer = (
            "The noise is larger in some samples than in others. The default tests allow for "
            "that, so their findings stand, but methods that assume one variance may mislead."
        )
        advice = (
            f"The spread changes in the plot{where['unequal variance']}. Keep to the default "
            f"methods. A logarithm or a square root of {response} may even it out, and find more."
        )
    elif not tests.variables and tests.data.covariates.empty:
        answer = f"No {noun} predicts {response} well enough for there to be a fit to check."
        advice = "Look at the residuals for outliers or a long tail, which can hide effects."
    else:
        answer = (
            f"The residuals show no sign of curvature{' or unequal variance' * (not binary)}, so "
            "they give no reason to doubt the findings."
        )
        advice = "Nothing needs changing. Look at the plots for single samples far from the rest."
    if tests.group:
        verb = "adds" if "group" in failed else "cannot be shown to add"
        advice += f" The group of {listing(tests.group, 3)} {verb} to the other {noun}s."
    method = RESIDUAL_METHODS[tests.method]
    caveat = (
        f"A model that is right raises an alarm in about {percent(alpha)} of studies."
        if method.vouched
        else f"No error rate is promised for “{method.title}”."
    )
    doubt = "An alarm does not prove its cause." if failed else "A mild misfit can go unseen."
    return Reading(answer, advice, f"{caveat} {doubt}")


NO_GAPS = Reading("No cell is missing, so the findings do not depend on any filled value.", "", "")


def of_missing(result: MissingSensitivity) -> Reading:
    if result.fills.empty:
        gappy = len(columns_with_gaps(result.data)) > 0
        return Reading("No gaps were varied.", "", "") if gappy else NO_GAPS
    table, gaps = result.table, f"the gaps in {listing(result.fills.index, 3)}"
    found = table["p_adjusted"] <= result.alpha
    fragile = table.index[found & (table["significant"] != "all")]
    gained = table.index[~found & (table["significant"] != "none")]
    advice = "Nothing needs changing. Say in your report how many values were missing."
    if len(fragile):
        answer = (
            f"{listing(fragile)} {'is' if len(fragile) == 1 else 'are'} no longer significant "
            f"under some ways of filling {gaps}."
        )
    elif found.any():
        verb = "stays" if found.sum() == 1 else "stay"
        answer = (
            f"{listing(table.index[found])} {verb} significant whether {gaps} are filled low or "
            "high."
        )
    else:
        answer = f"No single {result.data.noun} is significant with {gaps} predicted"
        answer += "." if len(gained) else ", or filled low or high."
    if len(fragile) or len(gained):
        moved = result.effects.loc[[*fragile, *gained]].mul(result.scale, axis=0).abs().max()
        advice = (
            f"Measuring the missing values of {short(str(moved.fillna(0).idxmax()))} would settle "
            "most. Until then, report the range beside the estimate."
        )
    if len(gained):
        advice += (
            f" Under some fills {listing(gained, 3)} would be significant: that is no finding."
        )
    caveat = (
        f"The intervals were computed {len(result.runs)} times. The range is no bound: an extreme "
        "fill tends to weaken its own column, so the complete data could lie outside it."
    )
    return Reading(answer, advice, caveat)


def of_design(result: DesignDiagnostics) -> Reading:
    support, value = listing(result.support.index, 3), result.irrepresentable
    given, noun = f"If the true effects are those of {support}", result.data.noun
    advice = "Report what Intervals and Hierarchy find, as they do not need this condition."
    if value == float("inf"):
        answer = f"No method can separate the effects of {support}: they reproduce each other."
        advice = f"Test them as a group on the Hierarchy page, or name fewer {noun}s."
    elif value >= 1:
        mimics = result.table.index[result.table["irrepresentable"] >= 1]
        answer = (
            f"{given}, the Lasso will tend to pick others too, such as {listing(mimics[:3])}, so "
            "its selection is no list of findings."
        )
    elif value >= _NARROW:
        mimics = result.table.index[result.table["irrepresentable"] >= _NARROW]
        answer = (
            f"{given}, the Lasso can only just tell them from {listing(mimics, 3)}, so a little "
            "noise will change its selection."
        )
    else:
        answer = f"{given}, no other {noun} mimics them enough to mislead the Lasso."
        advice = (
            "With strong effects it can select just these. Noise can still add others, so report "
            "what Intervals and Hierarchy find."
        )
    caveat = f"The irrepresentable value is {value:.3g}, and exact selection needs it below 1."
    return Reading(answer, advice, caveat)


def compatibility_range(result: DesignDiagnostics) -> str:
    """Both ends, rounded outwards."""
    low, high = result.compatibility
    return f"{floor(low * 1000 + 1e-6) / 1000:g} and {max(ceil(high * 1000 - 1e-6), 1) / 1000:g}"


def of_compatibility(result: DesignDiagnostics) -> str:
    low, high = result.compatibility
    effects, noun = counted(len(result.support), "effect"), result.data.noun
    if low >= _WELL_POSED:
        meaning = f"Theory's bound on the Lasso's error is at most {1 / low:.2g} times that"
        meaning += f" for uncorrelated {noun}s."
    elif high < _WELL_POSED:
        meaning = (
            f"Other {noun}s together can nearly imitate the {effects}, so theory promises "
            f"little about the Lasso's estimates. That is usual with far more {noun}s than "
            "samples: rely on the intervals."
        )
    else:
        meaning = "The bounds are too far apart to say how accurate the Lasso's estimates are."
    return (
        f"The compatibility constant lies between {compatibility_range(result)}, where 1 is "
        f"ideal. {meaning}"
    )
