"""The expandable dendrogram, with a card for the selected group."""

from __future__ import annotations

import hashlib
from typing import Any

import streamlit as st

import hdexplore as hd
from hdexplore import compute
from hdexplore.charts import dendrogram
from hdexplore.charts.palette import PALETTES
from hdexplore.data.wording import percent
from hdexplore.jobs import Request
from hdexplore.ui import state, waiting
from hdexplore.ui.components import declare

_component = declare("tree")

_BRIEF_SECONDS = 0.2


def show(
    source: Request[hd.HierarchicalTest], test: hd.HierarchicalTest, found: str | None
) -> Request[float] | None:
    """Draw the tree of `test`, which comes from `source`, opened as far as the variable `found`.

    Returns the request for the selected group's R² if the card had to be drawn without it.
    """
    # Taken first: a component that moves down the page is mounted anew, and forgets what is open.
    place = st.container()
    data = state.data()
    # Node numbers mean something else in another tree, so each test has a view of its own.
    key = f"tree-{hashlib.sha256(repr(source.key).encode()).hexdigest()[:16]}"
    view = st.session_state.get(key, {}).get("view", {})
    payload = dendrogram.tree_payload(data, test, view.get("open", ()), found)
    group = missing = None
    if (node := view.get("selected")) is not None:
        group, missing = _group(source, test, node)
    caption = f"Groups of {data.noun}s linked to {data.response}, at α = {percent(test.alpha)}"
    payload |= {"group": group, "caption": caption, "palettes": PALETTES}
    with place:
        _component(key=key, data=payload, on_view_change=lambda: None)
    return missing


def _group(
    source: Request[hd.HierarchicalTest], test: hd.HierarchicalTest, node: int
) -> tuple[dict[str, Any], Request[float] | None]:
    data = state.data()
    mapped = dendrogram.mapped_members(data, test.tree, node)
    correlations = waiting.result(compute.correlations(data, mapped))
    group = dendrogram.group_payload(data, test.tree, node, correlations)
    if node in test.findings.index:
        return group | {"rSquared": float(test.findings["r_squared"][node])}, None
    request = compute.r_squared(source, test, node)
    job = state.visitor().ask(request)
    if job and job.finished.wait(_BRIEF_SECONDS) and job.error is None:
        return group | {"rSquared": job.result}, None
    return group, request
