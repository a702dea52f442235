"""The rules that share α in a tree: known values, identities, and their exact calibration."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hdexplore.methods.groups.shares import Rule
from hdexplore.methods.multiplicity import adjust
from hdexplore.solvers.tree import Tree
from tests.charts.trees import chained_tree

RULES = list(product(["size", "depth", "inheritance"], [False, True]))
ALMOST_ONE = 1 - 1e-9


def tree_of(parent):
    parent = np.array(parent)
    return Tree.from_parents(parent, np.zeros(len(parent)), np.arange(parent[:-1].min()))


def random_tree(rng, leaves):
    parent, tops = [-1] * leaves, list(range(leaves))
    while len(tops) > 1:
        rng.shuffle(tops)
        count = rng.integers(2, min(len(tops), 4) + 1)
        for child in tops[:count]:
            parent[child] = len(parent)
        tops = [*tops[count:], len(parent)]
        parent.append(-1)
    return tree_of(parent)


def with_ancestors(tree, nodes):
    marked = np.zeros(len(tree.parent), bool)
    marked[list(nodes)] = True
    for node in range(tree.root):
        marked[tree.parent[node]] |= marked[node]
    return marked


def open_shares(tree, rule, rejected):
    """Each node's share, and 0 if it is rejected or not testable."""
    nodes = np.arange(tree.root, -1, -1)
    parent = np.where(nodes == tree.root, -1, tree.root - tree.parent[nodes])
    reached = rule.reached(nodes, parent, np.ones(len(nodes)))
    shares = rule.shares(reached, rejected[::-1].copy())[::-1]
    return shares * ~rejected * np.append(rejected[tree.parent[:-1]], True)


# The parents, where the nodes of the rows below stand, and their raw p-values.
BALANCED = [4, 4, 5, 5, 6, 6, -1], [6, 4, 5, 0, 1, 2, 3], ".001 .004 .02 .005 .2 .012 .03"
CHAIN = [6, 5, 4, 4, 5, 6, -1], [6, 0, 5, 1, 4, 2, 3], ".001 .01 .003 .02 .006 .004 .3"
KNOWN = {
    ("size", False): (".001 .008 .04 .02 .8 .048 .12", ".001 .04 .004 .08 .012 .016 1"),
    ("size", True): (".001 .008 .04 .01 .4 .04 .06", ".001 .04 .003 .08 .008 .008 .6"),
    ("depth", False): (".001 .008 .04 .02 .8 .048 .12", ".001 .02 .006 .08 .024 .032 1"),
    ("depth", True): (".001 .008 .04 .01 .4 .04 .06", ".001 .02 .003 .08 .012 .016 1"),
    ("inheritance", False): (".001 .008 .04 .02 .2 .048 .06", ".001 .04 .004 .06 .012 .016 .3"),
    ("inheritance", True): (".001 .008 .04 .01 .2 .04 .06", ".001 .04 .003 .06 .008 .008 .3"),
}


@pytest.mark.parametrize(("name", "shaffer"), RULES)
def test_known_adjusted_values(name, shaffer):
    for (parent, place, raw), known in zip((BALANCED, CHAIN), KNOWN[name, shaffer], strict=True):
        p_values = np.empty(7)
        p_values[place] = raw.split()
        adjusted = Rule(tree_of(parent), name, shaffer).descend(p_values.take, ALMOST_ONE)
        assert_allclose(adjusted[place], np.array(known.split(), float))


@pytest.mark.parametrize("alpha", [0.001, 0.05, ALMOST_ONE])
def test_inheritance_on_a_flat_tree_is_holm(alpha):
    raw = np.append(np.random.default_rng(0).random(30) ** 6, 0)
    adjusted = Rule(tree_of([30] * 30 + [-1]), "inheritance", False).descend(raw.take, alpha)
    assert_allclose(adjusted[:30], adjust(raw[:30], 30, "holm"))


@pytest.mark.parametrize(("name", "shaffer"), RULES)
def test_true_nulls_never_share_more_than_alpha(name, shaffer):
    """With the next test, these are the two conditions of Goeman and Solari (2010)."""
    rng, most = np.random.default_rng(1), 0
    for _ in range(25):
        tree = random_tree(rng, 6)
        rule = Rule(tree, name, shaffer)
        for false in list(product([False, True], repeat=6))[1:]:
            rejected = with_ancestors(tree, np.flatnonzero(false))
            most = max(most, open_shares(tree, rule, rejected).sum())
    assert most <= 1 + 1e-12
    assert most == pytest.approx(1) or not (shaffer or name == "inheritance")


@pytest.mark.parametrize(("name", "shaffer"), RULES)
def test_no_share_falls_when_another_node_is_rejected(name, shaffer):
    rng = np.random.default_rng(2)
    for _ in range(100):
        tree = random_tree(rng, 8)
        rule, rejected = Rule(tree, name, shaffer), np.zeros(len(tree.parent), bool)
        while (before := open_shares(tree, rule, rejected)).any():
            rejected[rng.choice(np.flatnonzero(before))] = True
            assert (open_shares(tree, rule, rejected) >= before * ~rejected - 1e-12).all()


@pytest.mark.parametrize(("name", "shaffer"), RULES)
def test_a_lazy_descent_asks_once_for_testable_nodes_and_agrees_with_a_full_one(name, shaffer):
    rng = np.random.default_rng(3)
    for _ in range(50):
        tree = random_tree(rng, 12)
        rule, raw, asked = Rule(tree, name, shaffer), rng.random(len(tree.parent)) ** 12, []
        full = rule.descend(raw.take, ALMOST_ONE)
        lazy = rule.descend(lambda nodes: asked.extend(nodes) or raw[nodes], 0.05)  # noqa: B023
        rejected = full <= 0.05
        assert_array_equal(lazy <= 0.05, rejected)
        assert_allclose(lazy[rejected], full[rejected])
        assert sorted(asked) == list(np.flatnonzero(np.append(rejected[tree.parent[:-1]], True)))
        assert (lazy[asked] >= full[asked] - 1e-12).all()


def test_a_leaf_of_many_columns_weighs_as_one():
    tree = Tree.from_parents(np.array([2, 2, -1]), np.zeros(3), np.array([0, 0, 0, 1]))
    adjusted = Rule(tree, "size", False).descend(np.array([0.01, 0.02, 0.001]).take, 0.05)
    assert_allclose(adjusted, [0.02, 0.04, 0.001])


@pytest.mark.parametrize("name", ["inheritance", "depth"])
def test_a_huge_deep_tree_is_descended_along_one_branch(name):
    tree = chained_tree(380_000, chain=3000)
    branch = with_ancestors(tree, [0])
    adjusted = Rule(tree, name, True).descend(lambda nodes: 1.0 - branch[nodes], 0.05)
    assert_array_equal(adjusted <= 0.05, branch)
    assert np.count_nonzero(~np.isnan(adjusted)) == 2 * branch.sum() - 1
