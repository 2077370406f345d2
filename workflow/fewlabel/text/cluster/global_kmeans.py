"""Global k-means (Likas et al. 2003), in its fast form."""

from collections.abc import Iterator

import numpy as np

from fewlabel.core.progress import progress

CANDIDATES = 100
# Lloyd's iterations after each new centre. They need not converge: the next K goes on from them.
ITERATIONS = 8


def squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """A row for each centre and a column for each point."""
    squares = (-2 * centres) @ points.T
    squares += np.einsum("ij,ij->i", points, points)
    squares += np.einsum("ij,ij->i", centres, centres)[:, None]
    return squares


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each point's nearest centre."""
    offsets = np.einsum("ij,ij->i", centres, centres) / 2
    chunks = np.array_split(points, len(points) // 4096 + 1)
    return np.concatenate([(chunk @ centres.T - offsets).argmax(1) for chunk in chunks])


def grow(points: np.ndarray, max_k: int, seed: int) -> Iterator[np.ndarray]:
    """The centres for K = 1, 2, ..., `max_k`, or until every distinct point is a centre.

    Each step draws candidates as k-means++ does, adds the one with the largest guaranteed drop in
    error, and refines all centres with Lloyd's algorithm.
    """
    from sklearn.cluster import KMeans

    random = np.random.default_rng(seed)
    centres = points.mean(0, keepdims=True)
    labels = np.zeros(len(points), int)
    yield centres
    max_k = min(max_k, len(np.unique(points, axis=0)))
    for k in progress(range(2, max_k + 1), "clusters"):
        errors = np.square(points - centres[labels]).sum(1)
        drawn = random.choice(len(points), CANDIDATES, p=errors / errors.sum(dtype=float))
        drops = np.maximum(errors - squared_distances(points, points[drawn]), 0).sum(1)
        start = np.vstack([centres, points[drawn[drops.argmax()]]])
        lloyd = KMeans(k, init=start, n_init=1, max_iter=ITERATIONS, tol=0).fit(points)
        centres, labels = lloyd.cluster_centers_, lloyd.labels_
        yield centres
