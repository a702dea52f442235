"""What the browser needs to draw a tested tree: its open part, and a few levels below that."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdexplore.methods.genome.regions import VAGUE
from hdexplore.methods.truth import false_findings

if TYPE_CHECKING:
    import hdexplore as hd
    from hdexplore.solvers.tree import Tree

MOST_MEMBERS = 300
MOST_MAPPED = 40
SPARE_NODES = 1500
"""About how many nodes are sent ahead of need, so that opening one does not wait for Python."""

_SPARE_LEVELS = 4
_LABEL_NAMES = 8
_NAMED_SIZE = 3
_CHAIN_SHARE = 0.05


def leaf_of(data: hd.Dataset, tree: Tree, name: str) -> int:
    """The leaf that holds a variable."""
    position = np.flatnonzero(tree.order == data.names.index(name))[0]
    # Children precede their parents, so the first node that holds it is the smallest.
    return int(np.argmax((tree.start <= position) & (position < tree.stop)))


def tree_payload(
    data: hd.Dataset,
    test: hd.HierarchicalTest,
    opened: Collection[int] = (),
    found: str | None = None,
) -> dict[str, Any]:
    """The data of the dendrogram, once the user has `opened` some nodes and looked for `found`.

    Parents come before their children, and siblings from left to right.
    """
    tree = test.tree
    leaf = None if found is None else leaf_of(data, tree, found)
    wanted = {*opened, *np.flatnonzero(test.p_adjusted <= test.alpha).tolist()}
    if leaf is not None:
        wanted.update(_ancestors(tree, leaf))

    findings = set(test.findings.index)
    active, wrong = np.zeros(data.p, bool), set()
    if data.truth is not None:
        active = data.truth.to_numpy() != 0
        wrong = {node for node, false in false_findings(test, data.truth).items() if false}
    active_before = np.concatenate([[0], np.cumsum(active[tree.order])])

    labels = {**_chromosomes(data, tree), **tree.labels}
    leads = dict(test.findings.get("lead", {}))

    def describe(node: int) -> dict[str, Any]:
        start, stop = int(tree.start[node]), int(tree.stop[node])
        children = tree.children(node)
        record = {
            "id": node,
            "parent": int(tree.parent[node]),
            "size": stop - start,
            "r2": round(1 - float(tree.height[node]), 6),
        }
        overlapping = tree.flat and node == tree.root  # Sets may hold a variable more than once.
        if overlapping:
            record["size"] = data.p
        if not np.isnan(test.p_adjusted[node]):
            record["p"] = float(test.p_adjusted[node])
        if (heir := _heir(tree, node)) is not None:
            record["heir"] = heir
        named = len(children) == 0 or node in findings or stop - start <= _NAMED_SIZE
        columns = np.sort(tree.columns(node))[:_LABEL_NAMES] if named else ()
        names = [data.names[j] for j in columns]
        if node in leads:  # The name by which the Genome page knows the finding comes first.
            names = list(dict.fromkeys([leads[node], *names]))[:_LABEL_NAMES]
        extras = {
            "names": names,
            "label": labels.get(node),
            "leaf": len(children) == 0,
            "finding": node in findings,
            "vague": node in findings and stop - start >= VAGUE and not tree.flat,
            "wrong": node in wrong,
            "truth": int(
                active.sum() if overlapping else active_before[stop] - active_before[start]
            ),
        }
        return record | {key: value for key, value in extras.items() if value}

    return {
        "alpha": test.alpha,
        "flat": tree.flat,
        "noun": data.noun,
        "found": None if leaf is None else {"id": leaf, "name": found},
        "nodes": [describe(node) for node in _window(tree, wanted)],
    }


def mapped_members(data: hd.Dataset, tree: Tree, node: int) -> tuple[str, ...]:
    """The members whose correlations are drawn: all, or some spread evenly along the tree."""
    columns = pd.unique(tree.columns(node))
    spread = np.linspace(0, len(columns) - 1, min(len(columns), MOST_MAPPED))
    return tuple(data.names[columns[round(k)]] for k in spread)


def group_payload(
    data: hd.Dataset, tree: Tree, node: int, correlations: pd.DataFrame
) -> dict[str, Any]:
    """The details of one group. `correlations` are those of its `mapped_members`."""
    listed = [data.names[j] for j in np.unique(tree.columns(node))[:MOST_MEMBERS]]
    return {
        "id": node,
        "members": listed,
        "trueMembers": _true_among(data, listed),
        "mapped": correlations.index.tolist(),
        "correlations": correlations.to_numpy().round(2).tolist(),
    }


def findings_table(data: hd.Dataset, test: hd.HierarchicalTest) -> pd.DataFrame:
    """The findings, strongest first, each with what it amounts to."""
    table = test.findings.sort_values("p_adjusted", kind="stable")
    verdict = pd.Series("found alone", table.index)
    verdict[table["size"] > 1] = "found as a group"
    verdict[table["size"] >= VAGUE] = "signal present, not located"
    if test.tree.flat:
        verdict[:] = "found as a set"
    table = table.assign(verdict=verdict)
    if "label" in table:
        del table["label"]
        table.insert(0, "label", [_label_over(test.tree, node) for node in table.index])
    if data.truth is not None:
        table.loc[false_findings(test, data.truth), "verdict"] = "false finding"
        table["true_members"] = [", ".join(_true_among(data, list(v))) for v in table["variables"]]
    return table.reset_index(drop=True)


def _chromosomes(data: hd.Dataset, tree: Tree) -> dict[int, str]:
    """The names of the nodes that each hold a whole chromosome and nothing else."""
    if data.variants is None or tree.flat:
        return {}
    chromosome = data.variants["chromosome"].cat
    codes = chromosome.codes.to_numpy()[tree.order]
    cuts = np.concatenate([[0], np.flatnonzero(np.diff(codes)) + 1, [len(codes)]])
    sizes, is_cut = np.bincount(codes), np.zeros(len(codes) + 1, bool)
    is_cut[cuts] = True
    nodes = np.flatnonzero(is_cut[tree.start] & is_cut[tree.stop])
    start, stop = tree.start[nodes], tree.stop[nodes]
    whole = (cuts[np.searchsorted(cuts, start) + 1] == stop) & (sizes[codes[start]] == stop - start)
    names = chromosome.categories[codes[start[whole]]]
    return {
        node: f"Chromosome {name.removeprefix('chr')}"
        for node, name in zip(nodes[whole].tolist(), names, strict=True)
    }


def _true_among(data: hd.Dataset, names: list[str]) -> list[str]:
    return [] if data.truth is None else data.truth[names].loc[lambda b: b != 0].index.tolist()


def _ancestors(tree: Tree, node: int) -> Iterator[int]:
    while (node := int(tree.parent[node])) >= 0:
        yield node


def _label_over(tree: Tree, node: int) -> str:
    """The user's name for the smallest of their groups that holds a node."""
    return next((tree.labels[k] for k in (node, *_ancestors(tree, node)) if k in tree.labels), "")


def _heir(tree: Tree, node: int) -> int | None:
    """The child that carries on a chain, if `node` sheds only one variable or a sliver."""
    children = tree.children(node)
    if len(children) == 0 or tree.flat:
        return None
    sizes = (tree.stop[children] - tree.start[children]).tolist()  # Lists are quicker at this size.
    size, largest = sum(sizes), max(sizes)
    if largest > 1 and size - largest <= max(1, _CHAIN_SHARE * size):
        return int(children[sizes.index(largest)])
    return None


def _window(tree: Tree, wanted: set[int]) -> list[int]:
    """The children of the `wanted` nodes and of theirs, then the nearest others while they last.

    A step along a chain counts as no distance, as one click opens a chain to its end.
    """
    nodes = [int(tree.root)]
    arrival = count()
    waiting = [(int(nodes[0] not in wanted), False, next(arrival), nodes[0])]
    spare = SPARE_NODES
    while waiting:
        distance, in_chain, _, node = heapq.heappop(waiting)
        children = tree.children(node).tolist()
        if node not in wanted and (distance > 1 or in_chain):
            if spare <= 0 or distance > _SPARE_LEVELS:
                continue
            spare -= len(children)
        nodes += children
        heir = _heir(tree, node)
        for child in children:
            if child in wanted:
                place = (0, False)
            elif child == heir and distance > 0:
                place = (distance, True)
            else:
                place = (distance + 1, False)
            heapq.heappush(waiting, (*place, next(arrival), child))
    return nodes
