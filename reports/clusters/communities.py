"""Communities in a graph of nearest neighbours, by the Louvain method."""

import random

import numpy as np
from scipy import sparse

NEIGHBOURS = 25
MAX_SWEEPS = 10


def neighbour_graph(similarity: np.ndarray, copies: np.ndarray) -> sparse.csr_array:
    """Each text shares one vote among its nearest, which include its own further `copies`."""
    size = len(similarity)
    np.fill_diagonal(similarity, 0)
    width = min(NEIGHBOURS, size)
    nearest = np.argpartition(-similarity, width - 1, axis=1)[:, :width]
    votes = np.take_along_axis(similarity, nearest, axis=1).clip(0).astype(float) ** 2
    own = np.minimum(copies, NEIGHBOURS)
    totals = np.maximum(votes.sum(axis=1) + own, 1e-12)
    votes /= totals[:, None]
    starts = np.arange(size + 1) * width
    graph = sparse.csr_array((votes.ravel(), nearest.ravel(), starts), shape=(size, size))
    return graph + graph.T + sparse.diags_array(2 * own / totals)


def membership(labels: np.ndarray) -> sparse.csr_array:
    """A row for each label, with ones at its members."""
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def _between(graph: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    members = membership(labels)
    return sparse.csr_array(members @ graph @ members.T)


def _renumbered(labels: np.ndarray | list[int]) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


def _move_nodes(graph: sparse.csr_array, resolution: float, chance: random.Random) -> np.ndarray:
    """Move each node to the community that gains most modularity, until none moves."""
    degrees = graph.sum(axis=1).tolist()
    price = resolution / (sum(degrees) or 1)
    starts, ends, weights = graph.indptr.tolist(), graph.indices.tolist(), graph.data.tolist()
    nodes = list(range(len(degrees)))
    edges = [
        [
            (ends[at], weights[at])
            for at in range(starts[node], starts[node + 1])
            if ends[at] != node
        ]
        for node in nodes
    ]
    labels, totals = nodes.copy(), degrees.copy()
    chance.shuffle(nodes)
    for _sweep in range(MAX_SWEEPS):
        before = labels.copy()
        for node in nodes:
            links = {labels[node]: 0.0}
            for other, weight in edges[node]:
                links[labels[other]] = links.get(labels[other], 0.0) + weight
            totals[labels[node]] -= degrees[node]
            gains = {to: link - price * degrees[node] * totals[to] for to, link in links.items()}
            labels[node] = max(gains, key=gains.__getitem__)
            totals[labels[node]] += degrees[node]
        if labels == before:
            break
    return _renumbered(labels)


def communities(graph: sparse.csr_array, resolution: float, seed: int) -> np.ndarray:
    """A label for each node. A higher resolution gives more, smaller communities."""
    chance = random.Random(seed)
    labels = np.arange(graph.shape[0])
    while (moved := _move_nodes(graph, resolution, chance)).max() + 1 < graph.shape[0]:
        labels, graph = moved[labels], _between(graph, moved)
    return labels


def merged(graph: sparse.csr_array, labels: np.ndarray, most: int) -> np.ndarray:
    """Join the lightest community to the one most linked to it for its weight, down to `most`."""
    links = _between(graph, labels).toarray()
    weights, into = links.sum(axis=1) + 1e-9, np.arange(len(links))
    for _merge in range(len(links) - most):
        lightest = weights.argmin()
        closeness = np.where(np.isinf(weights), -1, (links[lightest] + 1e-9) / weights)
        closeness[lightest] = -1
        closest = closeness.argmax()
        links[closest] += links[lightest]
        links[:, closest] += links[:, lightest]
        weights[closest] += weights[lightest]
        weights[lightest] = np.inf
        into[into == lightest] = closest
    return _renumbered(into[labels])
