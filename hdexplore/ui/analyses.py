"""The analyses under the visitor's settings, so that every page speaks of the same results.

Each gives None, with the reason on the page, if it was refused, failed or was cancelled.
"""

import streamlit as st

import hdexplore as hd
from hdexplore import compute
from hdexplore.jobs import Request
from hdexplore.methods.catalogue import (
    GROUP_STATISTICS,
    HIERARCHY_METHODS,
    INTERVAL_METHODS,
    Choice,
)
from hdexplore.methods.variables.intervals import checked_adjustment
from hdexplore.ui import settings, state, text, waiting

_BRIEF_SECONDS = 0.4
_OWN_ADJUSTMENT = "Choose the adjustment “The method's own” in the Settings of {page}."


def intervals_request(variables: tuple[str, ...] | None = None) -> Request[hd.Intervals]:
    method = settings.of("intervals")["method"]
    return compute.intervals(state.data(), method, state.lambda_for_tests(), variables)


def intervals(variables: tuple[str, ...] | None = None) -> hd.Intervals | None:
    wording = dict(settings.of("intervals"))
    method = wording.pop("method")
    reason = _refusal(INTERVAL_METHODS[method])
    try:
        checked_adjustment(method, wording["adjustment"])
    except hd.DataError as error:
        reason = reason or f"{error} {_OWN_ADJUSTMENT.format(page='Intervals')}"
    if _refused("Intervals", reason):
        return None
    source = intervals_request(variables)
    fit = waiting.optional(source)
    return fit and waiting.optional(compute.restated(source, fit, **wording))


def hierarchy_request() -> Request[hd.HierarchicalTest]:
    return compute.hierarchy(state.data(), state.lambda_for_tests(), **settings.of("hierarchy"))


def hierarchy() -> hd.HierarchicalTest | None:
    chosen = settings.of("hierarchy")
    method = HIERARCHY_METHODS[chosen["method"]]
    reason = _refusal(method)
    if not reason and chosen["rule"]:
        advice = _OWN_ADJUSTMENT.format(page="Hierarchy")
        if "rule" not in method.settings:
            reason = f"“{method.title}” shares α in a way of its own, and takes no other. {advice}"
        elif settings.has_sets():
            reason = f"Your groups overlap, so they are tested side by side, by Holm. {advice}"
    if _refused("Hierarchical test", reason):
        return None
    source = hierarchy_request()
    test = waiting.optional(source)
    return test and waiting.optional(compute.hierarchy_at(source, test, state.alpha()))


def hierarchy_is_pending() -> bool:
    """Whether the test has still to be waited for, or will not come. It is asked for if need be."""
    job = state.visitor().ask(hierarchy_request())
    return job is None or not job.finished.wait(_BRIEF_SECONDS) or job.error is not None


def named_group() -> hd.GroupTestResult | None:
    """The test of the group that the visitor named; None too if they named none."""
    chosen = settings.of("group")
    if not chosen["variables"]:
        return None
    if _refused("Test of your group", _refusal(GROUP_STATISTICS[chosen["statistic"]])):
        return None
    return waiting.optional(compute.group_test(state.data(), state.lambda_for_tests(), **chosen))


def _refusal(method: Choice) -> str | None:
    """Why a method cannot serve the visitor's data or their λ, if it cannot."""
    if reason := method.refusal(state.data()):
        return reason
    if state.lambda_for_tests() is not None and not method.takes_lambda:
        return (
            f"“{method.title}” chooses a λ for each split, so it cannot use yours. Switch off "
            "“Use my λ”, or choose another method."
        )
    return None


def _refused(analysis: str, reason: str | None) -> bool:
    if reason:
        st.warning(text.plain(f"{analysis}: {reason}"), icon=":material/block:")
    return reason is not None
