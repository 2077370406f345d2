"""Whether the labelled texts look like a random sample of the unlabelled ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewlabel.core.metrics import Task
from fewlabel.features.ngrams import word_tfidf
from fewlabel.ingest.documents import Document
from fewlabel.models.linear.svm import fit_svms, margins
from fewlabel.preprocess.tokens import tokenise

MIN_SIDE, MAX_SIDE = 20, 2000
# A smaller ROC AUC is too slight a difference to matter, however sure it is.
NOTABLE_AUC, SIGNIFICANCE = 0.56, 0.002
_FOLDS = 4


@dataclass
class Shift:
    """How well a classifier tells the two apart, by ROC AUC: a half means not at all."""

    auc: float
    differs: bool


def measure_shift(labelled: Sequence[str], unlabelled: Sequence[str], seed: int) -> Shift | None:
    """Cross-validate a classifier of the two sides. None if either is too small."""
    from scipy.stats import mannwhitneyu

    random = np.random.default_rng(seed)
    # A text that came twice would be recognised in another fold.
    sides = [list(dict.fromkeys(labelled))]
    sides.append(sorted(set(unlabelled) - set(labelled)))
    if min(map(len, sides)) < MIN_SIDE:
        return None
    sides = [
        [texts[index] for index in random.permutation(len(texts))[:MAX_SIDE]] for texts in sides
    ]
    corpus = tokenise([Document(text) for texts in sides for text in texts])
    matrix = word_tfidf(corpus)
    side = (np.arange(len(corpus)) < len(sides[0]))[:, None]
    folds, scores = np.arange(len(corpus)) % _FOLDS, np.zeros(side.shape)
    task = Task(["labelled"], True, None, "micro_f1")
    for fold in range(_FOLDS):
        planes = fit_svms([matrix[folds != fold]], side[folds != fold], task, 0.3, "l2", "balanced")
        scores[folds == fold] = margins([matrix[folds == fold]], planes.weights, planes.biases)
    test = mannwhitneyu(scores[side], scores[~side], alternative="greater")
    auc = float(test.statistic / len(sides[0]) / len(sides[1]))
    return Shift(auc, bool(auc > NOTABLE_AUC and test.pvalue < SIGNIFICANCE))
