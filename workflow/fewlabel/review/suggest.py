"""Which documents to label next, and which labels to look at again."""

from collections.abc import Callable

import numpy as np

from fewlabel.core.corpus import Corpus
from fewlabel.models.calibration import Calibrator
from fewlabel.text.features.ngrams import word_tfidf

# Diversity is sought among this many times the wanted number of uncertain documents.
SHORTLIST = 10


def uncertainty(calibrator: Calibrator, probabilities: np.ndarray) -> np.ndarray:
    """How near each row is to getting other labels, from 0 to 1."""
    thresholds = np.clip(calibrator.thresholds_, 1e-6, 1 - 1e-6)
    # The probabilities as they would be if every threshold were a half.
    evened = probabilities * (1 - thresholds)
    evened = evened / (evened + (1 - probabilities) * thresholds)
    if calibrator.task_.multi_label:
        return 1 - np.prod(np.abs(2 * evened - 1), 1)
    second, best = np.partition(evened, -2, 1)[:, -2:].T
    return 1 - (best - second)


def label_next(
    uncertain: np.ndarray, corpus_of: Callable[[np.ndarray], Corpus], size: int
) -> np.ndarray:
    """Up to `size` documents, each the most uncertain after a discount for resembling earlier ones.

    Those whose uncertainty is negative are never chosen.
    """
    shortlist = np.argsort(-uncertain, kind="stable")[: SHORTLIST * size]
    shortlist = shortlist[uncertain[shortlist] >= 0]
    if not len(shortlist):
        return shortlist
    vectors = word_tfidf(corpus_of(shortlist), drop_stop_words=True)
    similarity = (vectors @ vectors.T).toarray()
    # A text that shares no word with any other would teach nothing about the others.
    typical = np.maximum(similarity.sum(1) - similarity.diagonal(), 1e-6)
    worth = uncertain[shortlist] * np.minimum(typical / np.median(typical), 1)
    nearest, chosen = np.zeros(len(shortlist)), []
    for _ in range(min(size, len(shortlist))):
        chosen.append(int(np.argmax(worth * (1.01 - nearest))))
        nearest, worth[chosen[-1]] = np.maximum(nearest, similarity[chosen[-1]]), -1
    return shortlist[chosen]


def doubt(gold: np.ndarray, probabilities: np.ndarray, multi_label: bool) -> np.ndarray:
    """How strongly held-out probabilities speak against each row's labels, from 0 to 1."""
    if multi_label:
        return np.abs(gold - probabilities).max(1)
    given, rival = (probabilities * gold).sum(1), (probabilities * ~gold).max(1)
    return rival / np.maximum(given + rival, 1e-12)
