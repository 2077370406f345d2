"""Whether negation matters: a negated finding is no finding, but a negated topic is still one."""

import numpy as np

from fewlabel.core.metrics import Task
from fewlabel.models.linear.svm import fit_svms
from fewlabel.models.stack.features import FeatureCache
from fewlabel.text.features.ngrams import Ngrams, Tfidf
from fewlabel.text.features.occurrences import ABSENT, count

# Negation matters if a negated word keeps less than this share of its weight. Chosen on the
# training sets of the benchmarks: it is below this for findings, and above it for topics.
MEANING_KEPT = 0.4


def meaning_kept(
    cache: FeatureCache, ngrams: Ngrams, gold: np.ndarray, task: Task, folds: np.ndarray
) -> float:
    """What a negated word says of a document's labels, as a share of what it says when affirmed.

    SVMs learn from affirmed words alone. Their weights then score the affirmed and the negated
    words of held-out documents apart, and least squares weighs the two scores.
    """
    (words,), bounds = ngrams.occurrences(cache.corpus, 1), cache.corpus.bounds("document")
    width = ngrams.width(1)
    columns = np.where(words == ABSENT, ABSENT, words + width * cache.negated)
    counts = count([columns], bounds, 2 * width)
    tfidf = Tfidf().fit(counts[:, :width] + counts[:, width:])
    tfidf.idf_ = np.tile(tfidf.idf_, 2)
    matrix, scores = tfidf.transform(counts), np.zeros((*gold.shape, 2))
    affirmed, negated = matrix[:, :width], matrix[:, width:]
    for apart in (folds % 3 == fold for fold in np.unique(folds % 3)):
        weights = fit_svms([affirmed[~apart]], gold[~apart], task, 0.3, "l2", "balanced").weights
        scores[apart] = np.stack([half[apart] @ weights.T for half in (affirmed, negated)], 2)
    centred = (scores - scores.mean(0)).reshape(-1, 2)
    (plain, denied), *_ = np.linalg.lstsq(centred, (gold - gold.mean(0)).ravel())
    return float(denied / plain) if plain > 0 else 1.0
