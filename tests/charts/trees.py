"""Trees of any size and shape, with p-values that are set and not computed."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

import hdexplore as hd
from hdexplore.solvers.tree import Tree


def chained_tree(leaves, chain):
    """The last `chain` leaves are shed one by one from the root. The others are joined in pairs."""
    parent = np.full(2 * leaves - 1, -1)
    level, made = np.arange(leaves - chain), leaves
    while len(level) > 1:
        pairs = made + np.arange(len(level) // 2)
        parent[level[: 2 * len(pairs)]] = np.repeat(pairs, 2)
        level, made = np.append(pairs, level[2 * len(pairs) :]), made + len(pairs)
    links = made + np.arange(chain)
    parent[links - 1] = parent[leaves - chain : leaves] = links
    height = np.append(np.zeros(leaves), np.linspace(0.1, 0.999, leaves - 1))
    return Tree.from_parents(parent, height, np.arange(leaves))


def with_findings(tree, findings, active=()):
    """A data set and a test on `tree` that ends at the nodes `findings`. `active` are columns."""
    data = hd.simulate(n=10, p=len(tree.order), active=0, design="independent")
    truth = pd.Series(np.isin(np.arange(data.p), active).astype(float), data.names)
    p_adjusted = np.full(len(tree.parent), np.nan)
    for node in findings:
        while node >= 0:
            p_adjusted[node] = 1e-4
            node = tree.parent[node]
    p_adjusted[np.isnan(p_adjusted) & np.isin(tree.parent, np.flatnonzero(p_adjusted < 1))] = 1
    variables = [tuple(data.names[j] for j in tree.columns(node)) for node in findings]
    table = pd.DataFrame({"variables": variables, "size": map(len, variables)}, findings)
    test = SimpleNamespace(
        tree=tree,
        p_adjusted=p_adjusted,
        findings=table.assign(p_adjusted=1e-4, r_squared=0.5),
        alpha=0.05,
        lam=1.0,
        lam_given=False,
        r_squared=lambda node: 0.0,
    )
    return data.with_response(data.y, truth=truth), test


def above(tree, node, levels):
    for _ in range(levels):
        node = int(tree.parent[node])
    return node
