"""A tree of variants, in linear time and memory, from the correlations of neighbours alone.

Adjacent stretches of a chromosome are joined by their mean r² (Ambroise et al. 2019), so the last
joins cross the places where linkage is weakest. A stretch that fits in the window is linked freely
instead, because a variant's best proxies need not lie next to it.
"""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints, kernel
from hdexplore.data.genotypes.linkage import UNIT, WINDOW, Band, correlation
from hdexplore.solvers.linkage import chain_merges, merges_to_nodes


def windowed_linkage(band: Band, starts: Ints) -> tuple[Ints, Floats]:
    """The parent and height of every node, for chromosomes that begin at rows `starts` of the band.

    The leaves are the rows, and the root has a child for each chromosome.
    """
    p, ends = len(band), np.append(starts[1:], len(band))
    parent, height = np.empty(2 * p - len(starts) + 1, np.int64), np.ones(2 * p - len(starts) + 1)

    def link(k: int) -> None:
        size = ends[k] - starts[k]
        above, heights = merges_to_nodes(size, *_merges(band[starts[k] : ends[k]]))
        nodes = np.append(starts[k] + np.arange(size), p + starts[k] - k + np.arange(size - 1))
        parent[nodes], height[nodes] = np.where(above < 0, len(parent) - 1, nodes[above]), heights

    work.parallel_map(link, range(len(starts)))
    parent[-1] = -1
    return parent, height


@kernel
def pruned(parent: Ints, height: Floats, kept: Ints) -> tuple[Ints, Floats]:
    """The tree on the leaves `kept`, numbered in that order, with no node that has one child."""
    node, children = np.full(len(parent), -1), np.zeros(len(parent), np.int64)
    above, heights = np.full(2 * len(kept), -1), np.zeros(2 * len(kept))
    count = len(kept)
    for leaf in range(count):
        node[kept[leaf]] = leaf
    for old in range(len(parent)):
        if children[old] > 1:
            node[old], heights[count] = count, height[old]
            count += 1
        if parent[old] >= 0 and node[old] >= 0:
            children[parent[old]] += 1
            node[parent[old]] = node[old]
    for old in range(len(parent) - 1):
        if node[old] >= 0 and node[old] != node[parent[old]]:
            above[node[old]] = node[parent[old]]
    return above[:count], heights[:count]


@kernel
def _merges(band: Band) -> tuple[Ints, Floats]:
    """Pairs of variants whose clusters join, each after its parts, and the heights."""
    p = len(band)
    wide, levels = _adjacent(band)
    pairs, heights = np.empty((p - 1, 2), np.int64), np.empty(p - 1)
    start = count = 0
    for stop in np.append(np.sort(wide), p):
        size = stop - start
        squares = np.zeros((size, size), np.float32)
        for j in range(size):
            for k in range(j + 1, size):
                squares[j, k] = correlation(band, start + j, start + k) ** 2
        joined, similarity = chain_merges(squares, np.ones(size, np.float32), False)
        for k in range(size - 1):
            pairs[count, 0], pairs[count, 1] = start + joined[k, 0], start + joined[k, 1]
            heights[count] = 1 - similarity[k]
            count += 1
        start = stop
    for k in range(len(wide)):
        pairs[count + k, 0], pairs[count + k, 1] = wide[k] - 1, wide[k]
        heights[count + k] = 1 - levels[k]
    return pairs, heights


@kernel
def _adjacent(band: Band) -> tuple[Ints, Floats]:
    """Join two adjacent stretches once each is the other's closer neighbour.

    Closeness is the mean r² over the joint length, or a long stretch would take in its unlinked
    neighbours one at a time. Returns the joins that outgrow the window, in order: where each is
    made, and its mean r².
    """
    p = len(band)
    # The stack holds where stretches begin, and each one's closeness to the one before.
    begins, links = np.zeros(p + 1, np.int64), np.full(p + 1, -1.0)
    wide, levels = np.empty(p, np.int64), np.empty(p)
    # Stretches that have been taken off the stack wait here to be put back, the nearest last.
    waiting = np.arange(p, 0, -1)
    top, left, count = 0, p - 1, 0
    while top or left:
        begin = waiting[left]
        link = -1.0
        if left:
            stop = waiting[left - 1]
            link = _mean_square(band, begins[top], begin, stop) / (stop - begins[top])
        if link > links[top]:
            top, left = top + 1, left - 1
            begins[top], links[top] = begin, link
            continue
        if begin - begins[top - 1] > WINDOW + 1:
            wide[count], levels[count] = begins[top], links[top] * (begin - begins[top - 1])
            count += 1
        top -= 1
        if top:
            left += 1
            waiting[left] = begins[top]
            top -= 1
    return wide[:count], levels[:count]


@kernel
def _mean_square(band: Band, start: int, middle: int, stop: int) -> float:
    """The mean r² between two adjacent stretches, taking it as 0 beyond the window."""
    total = np.float32(0)
    for j in range(max(start, middle - WINDOW), middle):
        row = band[j, middle - j - 1 : stop - j - 1]
        for d in range(len(row)):
            total += np.float32(row[d]) ** 2
    return float(total) / UNIT**2 / ((middle - start) * (stop - middle))
