"""Average and complete linkage of columns on 1 - r².

Up to `EXACT_COLUMNS` they are exact. Beyond, no p x p matrix is formed: columns are gathered into
blocks along their strongest correlations, the lowest merges are made within each block, and the
clusters that remain are linked by their true mean or least r². In the largest tables one column
stands for each of those clusters, which keeps the time linear.
"""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles, kernel
from hdexplore.data.design import DenseDesign, Design
from hdexplore.data.neighbours import EXHAUSTIVE_COLUMNS, nearest_columns
from hdexplore.solvers.similarities import similarities

EXACT_COLUMNS = 10_000
_BLOCK_COLUMNS = 3_000
_TOP_CLUSTERS = 5_000
_NEIGHBOURS = 4
_SKETCH_ROWS = 160
_MOST_WORK = 1e11  # multiplications for the true similarities of clusters

Merges = tuple[Ints, Floats]
"""Pairs of columns, one from each of two clusters that join, and the heights at which they do."""


def average_linkage(
    design: Design, leaf_of: Ints, *, exact_columns: int = EXACT_COLUMNS
) -> tuple[Ints, Floats]:
    """The parent and height of every node of a binary tree whose leaves are given sets of columns.

    `leaf_of` numbers the leaves from 0.
    """
    return _linkage(design, leaf_of, exact_columns, complete=False)


def complete_linkage(
    design: Design, leaf_of: Ints, *, exact_columns: int = EXACT_COLUMNS
) -> tuple[Ints, Floats]:
    """As `average_linkage`, but two clusters are as far apart as their farthest columns."""
    return _linkage(design, leaf_of, exact_columns, complete=True)


def finish_linkage(
    design: Design, leaf_of: Ints, lowest: Merges, *, complete: bool = False
) -> tuple[Ints, Floats]:
    """The tree that begins with some merges, and links the clusters that they leave exactly."""
    leaves, (pairs, heights) = int(leaf_of.max()) + 1, lowest
    cluster_of = np.unique(_components(leaves, leaf_of[pairs], leaves), return_inverse=True)[1]
    if len(pairs) and (design.p > EXHAUSTIVE_COLUMNS or design.p**2 * design.n > _MOST_WORK):
        first = np.unique(cluster_of[leaf_of], return_index=True)[1]
        top_pairs, top_heights = _link(design.subset(first), np.arange(len(first)), complete)
        top_pairs = first[top_pairs]
    else:
        top_pairs, top_heights = _link(design, cluster_of[leaf_of], complete)
    pairs, heights = np.concatenate([pairs, top_pairs]), np.concatenate([heights, top_heights])
    return merges_to_nodes(leaves, leaf_of[pairs], heights)


def _linkage(
    design: Design, leaf_of: Ints, exact_columns: int, *, complete: bool
) -> tuple[Ints, Floats]:
    lowest: Merges = np.empty((0, 2), np.int64), np.empty(0)
    if leaf_of.max() >= exact_columns:
        with work.stage(None, 0, 0.5):
            lowest = _lowest_merges(design, leaf_of, min(_TOP_CLUSTERS, exact_columns), complete)
    with work.stage(None, 0.5 if len(lowest[1]) else 0, 1):
        return finish_linkage(design, leaf_of, lowest, complete=complete)


def _link(design: Design, cluster_of: Ints, complete: bool) -> Merges:
    """Link clusters of columns exactly. The merges come lowest first."""
    _, first, sizes = np.unique(cluster_of, return_index=True, return_counts=True)
    between = similarities(design, cluster_of, sizes, complete)
    pairs, similarity = chain_merges(between, sizes.astype(np.float32), complete)
    order = np.argsort(-similarity, kind="stable")
    return first[pairs[order]], np.clip(1 - similarity[order].astype(float) / design.n**2, 0, 1)


def _lowest_merges(design: Design, leaf_of: Ints, clusters: int, complete: bool) -> Merges:
    """Merges within blocks of correlated leaves, until only `clusters` clusters remain."""
    leaves, columns = int(leaf_of.max()) + 1, np.arange(design.p)
    with work.stage(None, 0, 0.8):
        sketch, blur = _sketch(design)
        nearest, strength = nearest_columns(sketch, columns, _NEIGHBOURS)
    edges = np.column_stack([np.repeat(columns, nearest.shape[1]), nearest.ravel()])
    clear = np.argsort(-strength.ravel(), kind="stable")[: np.count_nonzero(strength >= blur)]
    edges = leaf_of[edges[clear]]
    limit = min(_BLOCK_COLUMNS, clusters)
    _, component, sizes = np.unique(
        _components(leaves, edges, limit), return_inverse=True, return_counts=True
    )
    # Small components share a block, so that there are few blocks whatever the data.
    block_of = ((np.cumsum(sizes) - sizes) // limit)[component][leaf_of]

    def link_block(block: int) -> Merges:
        members = np.flatnonzero(block_of == block)
        within = np.unique(leaf_of[members], return_inverse=True)[1]
        pairs, heights = _link(design.subset(members), within, complete)
        return members[pairs], heights

    with work.stage(None, 0.8, 1):
        found = work.parallel_map(link_block, np.unique(block_of).tolist())
    pairs, heights = (np.concatenate(parts) for parts in zip(*found, strict=True))
    lowest = np.argsort(heights, kind="stable")[: leaves - clusters]
    return pairs[lowest], heights[lowest]


def _sketch(design: Design) -> tuple[Design, float]:
    """Fewer rows with much the same strong correlations, and the |r| that the loss can feign."""
    if design.n <= 2 * _SKETCH_ROWS:
        return design, -np.inf
    directions = np.random.default_rng(0).normal(size=(design.n, _SKETCH_ROWS))
    rows = design.products(np.linalg.qr(directions)[0].T.astype(np.float32))
    return DenseDesign(rows), float(np.sqrt(3 * np.log(design.p) / _SKETCH_ROWS))


@kernel
def chain_merges(similarity: Singles, sizes: Singles, complete: bool) -> tuple[Ints, Singles]:
    """The nearest-neighbour chain algorithm (Murtagh 1983), which overwrites its arguments.

    A merge rewrites one row. Writing its column too would miss the cache at every cell, so other
    rows catch up with the merges made since they were last read only when they are next needed.
    """
    count = len(sizes)
    _mirror(similarity)
    pairs, levels = np.empty((count - 1, 2), np.int64), np.empty(count - 1, np.float32)
    shares = np.empty(count - 1, np.float32)
    seen, chain = np.zeros(count, np.int64), np.empty(count, np.int64)
    formed_at = np.full(count, np.inf, np.float32)
    length, unmerged, merges = 0, 0, 0
    while merges < count - 1:
        if length == 0:
            while sizes[unmerged] == 0:
                unmerged += 1
            chain[0], length = unmerged, 1
        tip = chain[length - 1]
        row = similarity[tip]
        _catch_up(row, pairs, shares, seen[tip], merges, complete)
        seen[tip] = merges
        best = _largest(row)
        if not _closes(row, best, chain, length):
            chain[length] = best
            length += 1
            continue
        kept = chain[length - 2]
        other = similarity[kept]
        _catch_up(other, pairs, shares, seen[kept], merges, complete)
        share = sizes[tip] / (sizes[tip] + sizes[kept])
        # Rounding must not put a merge below one of its own parts.
        levels[merges] = formed_at[kept] = min(row[kept], formed_at[tip], formed_at[kept])
        for j in range(count):
            other[j] = _merged(other[j], row[j], share, complete)
        other[tip] = other[kept] = -1
        pairs[merges, 0], pairs[merges, 1], shares[merges] = kept, tip, share
        sizes[kept], sizes[tip] = sizes[kept] + sizes[tip], 0
        merges += 1
        seen[kept], length = merges, length - 2
    return pairs, levels


@kernel
def _closes(row: Singles, best: int, chain: Ints, length: int) -> bool:
    """Whether the tip should merge with the cluster before it.

    It does on a tie, and if rounding has made an earlier cluster of the chain look nearest.
    """
    if length < 2:
        return False
    closes = row[chain[length - 2]] >= row[best]
    for k in range(length - 2):
        closes |= chain[k] == best
    return bool(closes)


@kernel
def _merged(kept: np.float32, gone: np.float32, share: np.float32, complete: bool) -> np.float32:
    """The similarity to a merged cluster, from those to its two parts."""
    return min(kept, gone) if complete else kept + share * (gone - kept)


@kernel
def _catch_up(
    row: Singles, pairs: Ints, shares: Singles, start: int, stop: int, complete: bool
) -> None:
    for merge in range(start, stop):
        kept, gone = np.uint64(pairs[merge, 0]), np.uint64(pairs[merge, 1])
        row[kept] = _merged(row[kept], row[gone], shares[merge], complete)
        row[gone] = -1


@kernel
def _largest(row: Singles) -> int:
    """The first largest entry. Non-negative floats are ordered as their bits, which vectorises."""
    bits = row.view(np.int32)
    top = np.int32(-1)
    for j in range(len(bits)):
        top = max(top, bits[j])
    first = np.int32(len(bits))
    for j in range(len(bits)):
        first = min(first, np.int32(j) if bits[j] == top else np.int32(len(bits)))
    return int(first)


@kernel
def _mirror(matrix: Singles) -> None:
    """Copy the upper triangle to the lower, tile by tile, and put -1 on the diagonal."""
    count, tile = len(matrix), 32
    for top in range(0, count, tile):
        for left in range(0, top + 1, tile):
            for i in range(top, min(top + tile, count)):
                for j in range(left, min(left + tile, i)):
                    matrix[i, j] = matrix[j, i]
    for i in range(count):
        matrix[i, i] = -1


@kernel
def find_root(link: Ints, item: int) -> int:
    while link[item] != item:
        link[item] = link[link[item]]
        item = link[item]
    return item


@kernel
def _components(count: int, edges: Ints, limit: int) -> Ints:
    """Join items along the edges in turn, unless that makes a component larger than `limit`."""
    link, size = np.arange(count), np.ones(count, np.int64)
    for k in range(len(edges)):
        one, other = find_root(link, edges[k, 0]), find_root(link, edges[k, 1])
        if one != other and size[one] + size[other] <= limit:
            link[other] = one
            size[one] += size[other]
    for item in range(count):
        link[item] = find_root(link, item)
    return link


@kernel
def merges_to_nodes(leaves: int, pairs: Ints, heights: Floats) -> tuple[Ints, Floats]:
    """Turn merges of leaves' clusters into nodes, none lower than its children."""
    parent, height = np.full(2 * leaves - 1, -1), np.zeros(2 * leaves - 1)
    link = np.arange(2 * leaves - 1)
    for k in range(len(pairs)):
        node = leaves + k
        one, other = find_root(link, pairs[k, 0]), find_root(link, pairs[k, 1])
        parent[one] = parent[other] = link[one] = link[other] = node
        height[node] = max(heights[k], height[one], height[other])
    return parent, height
