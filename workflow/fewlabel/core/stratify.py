"""Folds that keep groups whole and spread every label evenly, also when rows have several."""

import numpy as np


def stratified_folds(targets: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A fold for each document, by iterative stratification (Sechidis et al. 2011) over groups.

    `targets` says which labels each document has. Groups are placed one by one, those with the
    rarest labels first, each in the fold that so far has the smallest share of its labels.
    """
    _, group_of = np.unique(groups, return_inverse=True)
    # Having no label is a label of its own here, so that such documents are spread too.
    marks = np.column_stack([targets, ~targets.any(1)])
    counts = np.zeros((group_of.max() + 1, marks.shape[1]))
    np.add.at(counts, group_of, marks)
    totals = np.maximum(counts.sum(0), 1)
    sizes = np.bincount(group_of)
    rarity = np.where(counts > 0, totals, np.inf).min(1)
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(sizes)), rarity, -sizes))

    shares, filled = np.zeros((folds, len(totals))), np.zeros(folds)
    fold_of = np.empty(len(sizes), np.int64)
    for placed, group in enumerate(order):
        share = counts[group] / totals
        fold = placed if placed < folds else (shares @ share + 1e-12 * filled).argmin()
        fold_of[group] = fold
        shares[fold] += share
        filled[fold] += sizes[group]
    return fold_of[group_of]
