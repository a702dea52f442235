"""Where to draw the nodes of a graph, with an edge about one unit long."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path

from hdexplore.arrays import Floats, Ints

_STEPS = 60
_GAP = np.array([1.3, 0.8])
_ASPECT = 1.5


def components(count: int, first: Ints, second: Ints) -> Ints:
    """For each node, a label that all nodes connected with it share."""
    return np.asarray(connected_components(_graph(count, first, second, 1.0), directed=False)[1])


def positions(count: int, first: Ints, second: Ints, lengths: Floats | float = 1.0) -> Floats:
    """A row (x, y) per node. Connected parts are set in lines like words, the largest first."""
    labels = components(count, first, second)
    distances = shortest_path(_graph(count, first, second, lengths), directed=False)
    parts = sorted((np.flatnonzero(labels == k) for k in np.unique(labels)), key=len, reverse=True)
    shapes = [_unfolded(distances[np.ix_(part, part)]) for part in parts]
    boxes = np.array([shape.max(axis=0) + _GAP for shape in shapes])
    width = max(np.sqrt(_ASPECT * boxes.prod(axis=1).sum()), boxes[:, 0].max())
    places, corner, bottom = np.empty((count, 2)), np.zeros(2), 0.0
    for part, shape, box in zip(parts, shapes, boxes, strict=True):
        if corner[0] + box[0] > width + 1e-9:
            corner = np.array([0.0, bottom])
        places[part], bottom = corner + shape, max(bottom, corner[1] + box[1])
        corner[0] += box[0]
    return places


def _graph(count: int, first: Ints, second: Ints, lengths: Floats | float) -> csr_array:
    return csr_array((np.ones(len(first)) * lengths, (first, second)), (count, count))


def _unfolded(distances: Floats) -> Floats:
    """Stress majorisation (Gansner, Koren and North 2004) from classical scaling."""
    count = len(distances)
    if count <= 2:
        return np.array([[0, 0], [0.85, 0.5]])[:count]
    # A long chain would be one straight line with no room for names, so it is made to curl.
    wanted = distances**0.85
    squares = wanted**2 - np.mean(wanted**2, axis=0)
    values, vectors = np.linalg.eigh(-(squares - squares.mean(axis=1, keepdims=True)) / 2)
    points = vectors[:, :-3:-1] * np.sqrt(abs(values[:-3:-1]))
    points += np.random.default_rng(0).normal(0, 0.05, points.shape)
    weights = 1 / (wanted + np.diag(np.full(count, np.inf))) ** 2
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    for _ in range(_STEPS):
        pull = weights * wanted / (np.linalg.norm(points[:, None] - points, axis=2) + 1e-9)
        points = solver @ (pull.sum(axis=1)[:, None] * points - pull @ points)
    return np.asarray(points - points.min(axis=0))
