"""Groups of like texts, found with no labels.

Spectral clustering on a graph of nearest neighbours gives a start. Then each text moves to the
group that a ridge regression on all the other texts predicts for it and for its neighbours.
docs/coding.md says on which data the constants were chosen.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse, special

from fewlabel.text.vectors.words import unit_rows

# The words' weight in the likeness of two texts, beside 1 for an encoder's vectors.
WORD_WEIGHT = 0.5
NEIGHBOURS, DIFFUSION_STEPS, MIN_DIMENSIONS = 15, 4, 20
PENALTY, SHARPNESS, ROUNDS = 3.0, 5.0, 12
# With fewer texts for each group, the regression knows less than the graph, and moves none.
MIN_REFINED_SIZE = 60
# The groups are found in a sample of at most this many texts, and the others join them.
MAX_SAMPLE = 3000
# A number of groups that is not given is at most this, and leaves this many texts for each.
MAX_CHOSEN, MIN_MEAN_SIZE = 30, 8
# Fewer groups are preferred while their modularity is within this share of the best.
NEARLY_BEST = 0.98
_MAP_POINTS = 800


@dataclass
class Groups:
    """Arrays with an entry for each text."""

    # From 0, the largest group first.
    group: np.ndarray
    # How clearly it belongs there.
    typicality: np.ndarray


class Grouping:
    """Some texts, and how alike they are.

    Args:
        words: Their TF-IDF rows.
        vectors: Their embeddings. Without an encoder, it has no column.
        seed: Seeds the sample and k-means.
    """

    def __init__(self, words: sparse.csr_array, vectors: np.ndarray, seed: int) -> None:
        self.words, self.seed = words, seed
        self.vectors = unit_rows(vectors - vectors.mean(0))
        self.sample = np.sort(np.random.default_rng(seed).permutation(len(vectors))[:MAX_SAMPLE])
        some_words, some_vectors = words[self.sample], self.vectors[self.sample]
        shared = (some_words @ some_words.T).toarray()
        shared -= shared.mean(0) + shared.mean(1, keepdims=True) - shared.mean()
        self.word_weight = WORD_WEIGHT if vectors.size else 1.0
        self.kernel = (some_vectors @ some_vectors.T + self.word_weight * shared).astype(np.float32)

    @cached_property
    def graph(self) -> sparse.csr_array:
        """Each sampled text is linked to its nearest neighbours, the nearest most strongly."""
        size = len(self.kernel)
        count = max(min(NEIGHBOURS, size // 4), 1)
        distances = -self.kernel
        np.fill_diagonal(distances, np.inf)
        near = np.argpartition(distances, count - 1, 1)[:, :count]
        near = np.take_along_axis(near, np.take_along_axis(distances, near, 1).argsort(1), 1)
        strengths = np.tile(1 / (1 + np.arange(count, dtype=np.float32) / 3), size)
        links = sparse.csr_array(
            (strengths, near.ravel(), np.arange(size + 1) * count), (size,) * 2
        )
        return links + links.T

    def _coordinates(self, dimensions: int) -> np.ndarray:
        """The sample's diffusion map (Coifman and Lafon 2006), the slowest direction first."""
        roots = np.sqrt(self.graph.sum(1))
        walk = self.graph.toarray() / roots / roots[:, None] - np.outer(roots, roots) / (
            roots @ roots
        )
        size = len(walk)
        values, vectors = linalg.eigh(walk, subset_by_index=[max(size - dimensions, 0), size - 1])
        return (vectors * np.maximum(values, 0.05) ** DIFFUSION_STEPS)[:, ::-1]

    def _start(self, coordinates: np.ndarray, count: int, tries: int) -> np.ndarray:
        from sklearn.cluster import KMeans

        points = unit_rows(coordinates[:, : max(2 * count, MIN_DIMENSIONS)])
        return KMeans(count, n_init=tries, random_state=self.seed).fit_predict(points)

    def _modularity(self, groups: np.ndarray) -> float:
        """The share of the links that lie within groups, less what chance would give."""
        links, total = self.graph.tocoo(), self.graph.sum()
        within = links.data[groups[links.row] == groups[links.col]].sum()
        return float(within / total - (np.bincount(groups, self.graph.sum(1) / total) ** 2).sum())

    def find(self, count: int | None = None) -> Groups:
        """This many groups, or else as many as the graph shows."""
        most = count or max(min(MAX_CHOSEN, len(self.sample) // MIN_MEAN_SIZE), 2)
        self.coordinates_ = self._coordinates(max(2 * most, MIN_DIMENSIONS))
        if count is None:
            starts = (self._start(self.coordinates_, k, 2) for k in range(2, most + 1))
            scores = np.array([self._modularity(start) for start in starts])
            count = 2 + int(np.argmax(scores >= min(NEARLY_BEST * scores.max(), scores.max())))
        inverse = np.linalg.inv(self.kernel + PENALTY * np.eye(len(self.kernel), dtype=np.float32))
        groups, scores = self._refined(self._start(self.coordinates_, count, 5), inverse)

        members = np.eye(scores.shape[1], dtype=np.float32)[groups]
        duals = inverse @ (members - members.mean(0))
        by_word = self.word_weight * (self.words[self.sample].T @ duals)
        every = self.vectors @ (self.vectors[self.sample].T @ duals) + self.words @ by_word
        every += members.mean(0) - every[self.sample].mean(0)
        found = Groups(every.argmax(1), np.full(len(every), -np.inf))
        found.group[self.sample] = groups
        found.typicality[self.sample] = scores[np.arange(len(groups)), groups]
        by_size = np.argsort(-np.bincount(found.group), kind="stable")
        found.group = np.argsort(by_size)[found.group]
        return found

    def _refined(self, start: np.ndarray, inverse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The last groups of which none is empty, and each text's score for each."""
        groups = np.unique(start, return_inverse=True)[1]
        members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
        step = sparse.diags_array(1 / self.graph.sum(1)) @ self.graph
        for _ in range(ROUNDS):
            centred = members - members.mean(0)
            left_out = centred - inverse @ centred / inverse.diagonal()[:, None]
            scores = left_out + step @ left_out
            # Without this, tight groups would grow at the cost of loose ones.
            own = np.maximum((scores * members).sum(0), 1e-6)
            scores /= np.sqrt(own / members.sum(0) * own.sum() / len(scores))
            count = scores.shape[1]
            if len(scores) < MIN_REFINED_SIZE * count or len(np.unique(scores.argmax(1))) < count:
                break
            groups, members = scores.argmax(1), special.softmax(SHARPNESS * scores, 1)
        return groups, scores

    def map(self) -> tuple[np.ndarray, np.ndarray]:
        """After `find`: some of the texts, and for each a point from 0 to 1, by t-SNE."""
        from sklearn.manifold import TSNE

        shown = np.random.default_rng(self.seed).permutation(len(self.sample))[:_MAP_POINTS]
        perplexity = min(30, (len(shown) - 1) / 3)
        layout = TSNE(perplexity=perplexity, max_iter=400, random_state=self.seed)
        points = layout.fit_transform(unit_rows(self.coordinates_[shown]))
        return self.sample[shown], (points - points.min(0)) / np.maximum(np.ptp(points, 0), 1e-9)
