"""Score the fits of learning curves."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from fewlabel.core import metrics
from fewlabel.core.labels import indicator
from fewlabel.evaluate.heldout import read_predictions
from fewlabel.evaluate.scoring import Rows
from fewlabel.text.split.labels import LabelTable
from fewlabel.text.split.sets import Protocol


def learning_curves(
    labels: LabelTable,
    protocol: Protocol,
    points: Sequence[tuple[str, int, bool]],
    files: Sequence[Path],
) -> Rows:
    """A row for each model, level, budget, seed and metric.

    `points` gives, for each file, the model to take from it, the seed, and whether it was fitted
    on all of a fold's labels. Folds differ a little in size, so those fits get their mean size.
    """
    classes = labels.classes
    fits = [
        (piece, seed, all_labels)
        for (model, seed, all_labels), file in zip(points, files, strict=True)
        for piece in read_predictions([file], classes)
        if piece.fit["model"] == model and piece.fit["k"] is None and not piece.fit["lacks_encoder"]
    ]
    sizes = [piece.fit["n_labels"] for piece, _, all_labels in fits if all_labels]
    rows = []
    for level in labels.levels:
        names = labels.labels(level)
        task = labels.task(level, protocol.multi_label, protocol.select_by)
        gold = indicator(names, classes)
        scored = labels.of_rows("scored", level).astype(bool)
        for fold, seed, all_labels in (point for point in fits if point[0].fit["level"] == level):
            piece = fold.among(scored)
            # Folds are stratified on all rows, so the scored ones may lack a side to rank.
            one_sided = task.positive is not None and not gold[piece.rows].any(0).all()
            if not len(piece.rows) or (one_sided and not scored.all()):
                continue
            weights = np.ones((1, len(piece.rows)), np.float32)
            scores = metrics.weighted_scores(task, gold[piece.rows], piece.prediction, weights)
            size = round(fmean(sizes)) if all_labels else piece.fit["n_labels"]
            where = {"level": level, "model": piece.fit["model"], "n_labels": size, "seed": seed}
            rows += [
                where | {"metric": name, "value": values[0]} for name, values in scores.items()
            ]
    return rows
