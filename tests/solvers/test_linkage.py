"""Clustering of columns, against SciPy and against brute force."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.linalg import subspace_angles
from scipy.spatial.distance import squareform

import hdexplore as hd
from hdexplore.data.design import DenseDesign
from hdexplore.solvers.canonical import canonical_linkage
from hdexplore.solvers.linkage import EXACT_COLUMNS, average_linkage, complete_linkage
from hdexplore.solvers.tree import Tree

LINKAGES = {"average": average_linkage, "complete": complete_linkage}


def blocks(n, count, size, noise):
    """Columns in shuffled blocks, and the block of each."""
    rng = np.random.default_rng(0)
    block_of = rng.permutation(np.repeat(np.arange(count), size))
    return rng.normal(size=(n, count))[:, block_of] + noise * rng.normal(
        size=(n, count * size)
    ), block_of


def grow(link, x, leaf_of=None, **settings):
    leaf_of = np.arange(x.shape[1]) if leaf_of is None else leaf_of
    return Tree.from_parents(*link(DenseDesign(x), leaf_of, **settings), leaf_of)


def joining_heights(tree):
    heights = np.zeros((len(tree.order),) * 2)
    for node in range(tree.root, -1, -1):
        heights[np.ix_(tree.columns(node), tree.columns(node))] = tree.height[node]
    return squareform(heights)


def groups(tree, largest=np.inf):
    nodes = np.flatnonzero(tree.stop - tree.start <= largest)
    return {frozenset(tree.columns(node).tolist()) for node in nodes}


def distances(x):
    return 1 - np.corrcoef(x.T) ** 2


@pytest.mark.parametrize("name", LINKAGES)
@pytest.mark.parametrize("shape", [(30, 1, 2, 1), (25, 10, 6, 0.7), (40, 30, 20, 0.8)])
def test_linkage_equals_scipys(name, shape):
    x, _ = blocks(*shape)
    known = cophenet(linkage(squareform(distances(x), checks=False), name))
    assert_allclose(joining_heights(grow(LINKAGES[name], x)), known, atol=1e-5)


@pytest.mark.parametrize(("name", "summary"), [("average", np.mean), ("complete", np.max)])
@pytest.mark.parametrize("exact_columns", [EXACT_COLUMNS, 40])
def test_each_height_is_the_distance_between_the_children(name, summary, exact_columns):
    x, block_of = blocks(60, 20, 8, 0.4)
    leaf_of = np.unique(block_of * 1000 + np.arange(160) // 50, return_inverse=True)[1]
    tree, between = grow(LINKAGES[name], x, leaf_of, exact_columns=exact_columns), distances(x)
    for node in range(leaf_of.max() + 1, tree.root + 1):
        one, other = (tree.columns(child) for child in tree.children(node))
        assert tree.height[node] == pytest.approx(summary(between[np.ix_(one, other)]), abs=1e-5)


@pytest.mark.parametrize("name", LINKAGES)
def test_the_approximation_is_exact_for_clear_blocks_on_any_number_of_threads(name):
    x, _ = blocks(80, 50, 10, 0.4)
    rough = grow(LINKAGES[name], x, exact_columns=120)
    assert_allclose(joining_heights(rough), joining_heights(grow(LINKAGES[name], x)), atol=1e-5)
    with hd.threads(1):
        assert_array_equal(grow(LINKAGES[name], x, exact_columns=120).parent, rough.parent)


def test_clear_blocks_are_found_in_a_sketch_of_many_samples():
    x, _ = blocks(400, 50, 10, 0.4)
    rough, exact = grow(average_linkage, x, exact_columns=120), grow(average_linkage, x)
    assert_allclose(joining_heights(rough), joining_heights(exact), atol=1e-5)


def test_beyond_the_limit_every_block_is_still_a_node():
    x, block_of = blocks(50, EXACT_COLUMNS // 10 + 1, 10, 0.3)
    known = {frozenset(columns) for columns in np.argsort(block_of).reshape(-1, 10).tolist()}
    assert known <= groups(grow(average_linkage, x), largest=10)


@pytest.mark.parametrize("link", [*LINKAGES.values(), canonical_linkage])
def test_ties_make_a_valid_tree(link):
    tree = grow(link, np.eye(200))
    assert sorted(tree.columns(tree.root)) == list(range(200))
    assert_array_equal(np.bincount(tree.parent[:-1])[200:], 2)
    assert (tree.parent[:-1] > np.arange(tree.root)).all()
    assert (tree.height[tree.parent[:-1]] >= tree.height[:-1]).all()


@pytest.mark.parametrize("n", [60, 12])
def test_canonical_linkage_makes_the_merges_of_a_full_search(n):
    x, _ = blocks(n, 5, 4, 0.8)
    x -= x.mean(axis=0)
    leaf_of = np.maximum(np.arange(20) - 1, 0)
    made, clusters = groups(grow(canonical_linkage, x, leaf_of)), [[0, 1], *np.c_[2:20].tolist()]
    while len(clusters) > 1:
        pairs = combinations(clusters, 2)
        one, other = min(pairs, key=lambda two: subspace_angles(x[:, two[0]], x[:, two[1]]).min())
        if len(one + other) >= n:
            break
        assert frozenset(one + other) in made
        clusters = [*(c for c in clusters if c not in (one, other)), one + other]
    assert len(clusters) < 12
    assert frozenset(range(20)) in made


def test_the_widest_tables_keep_scattered_near_copies_together():
    rng = np.random.default_rng(5)
    x = rng.normal(size=(60, 13_000))
    order = rng.permutation(26_000)
    design = DenseDesign(np.hstack([x, x + 0.25 * rng.normal(size=x.shape)])[:, order])
    parent, _ = average_linkage(design, np.arange(design.p))
    above = parent[np.argsort(order)].reshape(2, -1)
    assert np.mean(above[0] == above[1]) > 0.98
