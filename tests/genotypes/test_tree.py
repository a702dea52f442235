import numpy as np
import pytest

from hdexplore.data.genotypes.linkage import WINDOW
from hdexplore.solvers.tree import Tree
from hdexplore.solvers.windowed import pruned, windowed_linkage
from tests.genotypes.test_storage import linked, panel_of


def tree_of(dosages, starts):
    parent, height = windowed_linkage(panel_of(dosages).band, np.array(starts))
    return Tree.from_parents(parent, height, np.arange(len(dosages)))


def groups(tree):
    return {frozenset(tree.columns(node).tolist()) for node in range(tree.root + 1)}


def test_chromosomes_come_first_and_blocks_of_linkage_stay_whole():
    rng = np.random.default_rng(0)
    sizes = [1, 30, 90, 7, 150, 2, 40]
    dosages = np.vstack([linked(400, size, rng)[0] for size in sizes])
    tree, ends = tree_of(dosages, [0, 1, 128]), np.cumsum([0, *sizes])
    assert [len(tree.columns(node)) for node in tree.children(tree.root)] == [1, 127, 192]
    assert (tree.parent[:-1] > np.arange(tree.root)).all()
    assert (tree.height[tree.parent[:-1]] >= tree.height[:-1]).all()
    assert frozenset(range(ends[1], ends[2])) in groups(tree)
    for group in groups(tree):
        assert max(group) - min(group) < len(group) + 2 * WINDOW


def test_no_cut_parts_two_proxies():
    rng = np.random.default_rng(3)
    dosages = rng.integers(0, 3, (1200, 200), np.int8)
    firsts = np.flatnonzero(np.arange(1200) // 30 % 2 == 0)
    dosages[firsts + 30] = np.where(rng.random((600, 200)) < 0.01, 0, dosages[firsts])
    tree = tree_of(dosages, [0])
    np.testing.assert_array_equal(tree.parent[firsts], tree.parent[firsts + 30])


def test_proxies_join_across_the_variants_between_them():
    rng = np.random.default_rng(1)
    dosages = np.empty((20, 300), np.int8)
    dosages[:] = rng.integers(0, 3, dosages.shape)
    dosages[[2, 17]] = np.where(rng.random((2, 300)) < 0.02, 0, dosages[9])
    tree = tree_of(dosages, [0])
    (node,) = (k for k in range(tree.root) if set(tree.columns(k)) == {2, 9, 17})
    assert 0.8 < 1 - tree.height[node] < 1


def test_unlinked_variants_give_a_shallow_tree():
    tree = tree_of(np.random.default_rng(2).integers(0, 3, (5000, 100), np.int8), [0])
    depth = np.zeros(tree.root + 1, int)
    for node in range(tree.root - 1, -1, -1):
        depth[node] = depth[tree.parent[node]] + 1
    assert depth.max() < 30


@pytest.mark.parametrize("count", [1, 2, 60, 200])
def test_pruning_keeps_each_group_without_its_lost_leaves(count):
    rng = np.random.default_rng(count)
    whole, kept = tree_of(linked(80, 200, rng)[0], [0, 120]), rng.permutation(200)[:count]
    tree = Tree.from_parents(*pruned(whole.parent, whole.height, kept), np.arange(count))
    found = [frozenset(kept[list(group)].tolist()) for group in groups(tree)]
    assert len(found) == tree.root + 1
    assert set(found) == {group & set(kept.tolist()) for group in groups(whole)} - {frozenset()}
