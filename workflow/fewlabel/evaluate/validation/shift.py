"""Whether the labelled texts look like a random sample of the unlabelled ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fewlabel.core.metrics import Task
from fewlabel.ingest.dataset.documents import Document
from fewlabel.models.linear.svm import fit_svms, margins
from fewlabel.text.features.ngrams import word_tfidf
from fewlabel.text.preprocess.tokens import tokenise

MIN_SIDE, MAX_SIDE = 20, 2000
# A smaller ROC AUC is too slight a difference to matter, however sure it is.
NOTABLE_AUC, SIGNIFICANCE = 0.56, 0.002
_FOLDS = 4


@dataclass
class Shift:
    """How well a classifier tells the two apart, by ROC AUC: a half means not at all."""

    auc: float
    differs: bool


def measure_shift(
    labelled: Iterable[tuple[str, int]], unlabelled: Iterable[tuple[str, int]], seed: int
) -> Shift | None:
    """Cross-validate a classifier of the two sides. None if either is too small.

    Each text comes with its group, which stays in one fold: to know a patient again is no shift.
    """
    from scipy.stats import mannwhitneyu, norm

    random = np.random.default_rng(seed)
    # A text that came twice would be recognised in another fold.
    known = dict(labelled)
    others = {text: group for text, group in unlabelled if text not in known}
    sides = [list(known.items()), sorted(others.items())]
    if min(map(len, sides)) < MIN_SIDE:
        return None
    sides = [
        [texts[index] for index in random.permutation(len(texts))[:MAX_SIDE]] for texts in sides
    ]
    corpus = tokenise([Document(text) for texts in sides for text, _ in texts])
    numbers: dict[int, int] = {}
    groups = np.array(
        [numbers.setdefault(own, len(numbers)) for texts in sides for _, own in texts]
    )
    matrix = word_tfidf(corpus)
    side = (np.arange(len(corpus)) < len(sides[0]))[:, None]
    folds, scores = groups % _FOLDS, np.zeros(side.shape)
    if min(len(set(folds[own])) for own in (side[:, 0], ~side[:, 0])) < 2:
        return None
    task = Task(["labelled"], True, None, "micro_f1")
    for fold in range(_FOLDS):
        planes = fit_svms([matrix[folds != fold]], side[folds != fold], task, 0.3, "l2", "balanced")
        scores[folds == fold] = margins([matrix[folds == fold]], planes.weights, planes.biases)
    test = mannwhitneyu(scores[side], scores[~side], alternative="greater")
    auc = float(test.statistic / len(sides[0]) / len(sides[1]))
    needed = norm.isf(SIGNIFICANCE) * np.sqrt(_design_effect(scores[:, 0], side[:, 0], groups))
    return Shift(auc, bool(auc > NOTABLE_AUC and norm.isf(test.pvalue) > needed))


def _design_effect(scores: np.ndarray, side: np.ndarray, groups: np.ndarray) -> float:
    """How many times the groups enlarge the variance of the AUC (Obuchowski 1997)."""
    influence = np.zeros(len(scores))
    for own, sign in ((side, 1), (~side, -1)):
        below = np.searchsorted(np.sort(scores[~own]), scores[own]) / (~own).sum()
        influence[own] = sign * (below - below.mean()) / own.sum()
    if not influence.any():
        return 1.0
    return max(
        1.0, float(np.square(np.bincount(groups, influence)).sum() / (influence @ influence))
    )
