"""A tree of variants, in linear time and memory, from the correlations of neighbours alone.

Adjacent stretches of a chromosome are joined by their mean r² (Ambroise et al. 2019), so the last
joins cross the places where linkage is weakest. A stretch that fits in the window is linked freely
instead, because a variant's best proxies need not lie next to it.
"""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints, kernel
from hdexplore.data.genotypes.linkage import UNIT, WINDOW, Band, correlation
from hdexplore.solvers.linkage import chain_merges, find_root, merges_to_nodes

_PROXY = 0.9  # a correlation
_NEARNESS, _REACH = 0.3, 12  # of adjacent variants, and the steps over which it falls by e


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


def _merges(band: Band) -> tuple[Ints, Floats]:
    """Pairs of variants whose clusters join, each after its parts, and the heights."""
    wide, levels = _adjacent(band)
    cuts = np.sort(wide)
    # Proxies go together to the stretch in which their middle lies, so that no cut parts them.
    home = np.searchsorted(cuts, _middles(band), "right")
    members = np.argsort(home, kind="stable")
    starts = np.flatnonzero(np.diff(home[members], prepend=-1))
    pairs, heights = _link_stretches(band, members, np.append(starts, len(band)))
    # Where that empties a stretch, the later of the joins around it is the one that is left.
    right = np.searchsorted(home[members[starts]], np.searchsorted(cuts, wide, "right"))
    last = len(right) - 1 - np.unique(right[::-1], return_index=True)[1]
    kept = np.sort(last[(right[last] > 0) & (right[last] < len(starts))])
    across = members[starts[right[kept, None] - np.arange(2)]]
    return np.concatenate([pairs, across]), np.concatenate([heights, 1 - levels[kept]])


@kernel
def _middles(band: Band) -> Ints:
    """For each variant, the middle of its set of proxies. The closest proxies are joined first."""
    p = len(band)
    link, first, last, sizes = np.arange(p), np.arange(p), np.arange(p), np.ones(p, np.int64)
    rows, steps = np.nonzero((band > _PROXY * UNIT) | (band < -_PROXY * UNIT))
    for least in (0.99, 0.97, 0.94, _PROXY):
        for edge in range(len(rows)):
            j, k = rows[edge], rows[edge] + steps[edge] + 1
            if k < p and abs(band[j, steps[edge]]) > least * UNIT:
                one, other = find_root(link, j), find_root(link, k)
                if one != other and sizes[one] + sizes[other] <= WINDOW:
                    link[other], sizes[one] = one, sizes[one] + sizes[other]
                    first[one], last[one] = (
                        min(first[one], first[other]),
                        max(last[one], last[other]),
                    )
    for j in range(p):
        sizes[j] = (first[find_root(link, j)] + last[find_root(link, j)]) // 2
    return sizes


@kernel
def _link_stretches(band: Band, members: Ints, starts: Ints) -> tuple[Ints, Floats]:
    count = len(members) - len(starts) + 1
    pairs, heights = np.empty((count, 2), np.int64), np.empty(count)
    nearness = _NEARNESS * np.exp(-np.arange(4 * WINDOW) / _REACH)
    for k in range(len(starts) - 1):
        done = starts[k] - k
        _link_freely(
            band, members[starts[k] : starts[k + 1]], nearness, pairs[done:], heights[done:]
        )
    return pairs, heights


@kernel
def _link_freely(band: Band, members: Ints, nearness: Floats, pairs: Ints, heights: Floats) -> None:
    """Average linkage of a stretch, in which proxies join first and then what lies close by.

    The variant with the effect is seldom typed. It then shows in several markers around it, which
    need not correlate much with each other, and which are best found as one group.
    """
    size, sizes = len(members), np.ones(len(members))
    squares, similarity = np.zeros((size, size)), np.zeros((size, size), np.float32)
    for j in range(size):
        for k in range(j + 1, size):
            apart = min(members[k] - members[j], len(nearness) - 1)
            square = correlation(band, members[j], members[k]) ** 2 if apart <= WINDOW else 0.0
            squares[j, k] = squares[k, j] = square
            similarity[j, k] = square**3 + (1 - square**3) * (1 + square) * nearness[apart]
    joined, _ = chain_merges(similarity, np.ones(size, np.float32), False)
    for merge in range(size - 1):
        kept, gone = joined[merge, 0], joined[merge, 1]
        pairs[merge, 0], pairs[merge, 1] = members[kept], members[gone]
        heights[merge] = 1 - squares[kept, gone] / (sizes[kept] * sizes[gone])
        sizes[kept] += sizes[gone]
        for j in range(size):
            squares[kept, j] = squares[j, kept] = squares[kept, j] + squares[gone, j]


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
