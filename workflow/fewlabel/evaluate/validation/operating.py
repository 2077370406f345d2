"""What each threshold achieves on rows that were not used to choose it."""

from collections.abc import Sequence

import numpy as np

from fewlabel.evaluate.heldout import FitPredictions
from fewlabel.evaluate.resampled import resample_shares
from fewlabel.evaluate.scoring import Rows, Scorer
from fewlabel.models.saved.thresholds import OperatingPoints, Threshold


def operating_points(
    scorer: Scorer,
    saved: OperatingPoints,
    folds: Sequence[tuple[OperatingPoints, FitPredictions]],
    flagged: np.ndarray | None,
) -> Rows:
    """Rows of the table. Each fold's test rows are judged at that fold's own thresholds.

    `threshold` is the saved model's, which was chosen in the same way. As in `predict`, no
    `flagged` row is accepted.
    """
    folds = [(points, fold.among(scorer.scored)) for points, fold in folds]
    task, tested = scorer.task, np.concatenate([fold.rows for _, fold in folds])
    gold, bootstrap = scorer.gold[tested], scorer.bootstrap(tested)
    given = np.vstack([points.relabel(task, fold.prediction).labels for points, fold in folds])
    resampled = resample_shares(
        {
            "sensitivity": (given, gold),
            "specificity": (~given, ~gold),
            "ppv": (gold, given),
            "npv": (~gold, ~given),
        },
        bootstrap,
    )
    rows = [
        {"label": label, **_described(saved.by_label[label]), "metric": metric}
        | resampled.estimate(metric, column)
        | ({"value": None} if np.isnan(resampled.scores[metric][0, column]) else {})
        for column, label in enumerate(task.classes)
        if label in saved.by_label
        for metric in resampled.scores
    ]
    if saved.accept is not None:
        accepted = np.concatenate(
            [points.accepted(task, fold.prediction) for points, fold in folds]
        )
        if flagged is not None:
            accepted[flagged[tested]] = False
        right = (np.vstack([fold.prediction.labels for _, fold in folds]) == gold).all(
            1, keepdims=True
        )
        shares = {"accepted": (accepted[:, None], np.ones_like(right))}
        if accepted.any():
            shares["accuracy"] = (right, accepted[:, None])
        resampled, about = resample_shares(shares, bootstrap), _described(saved.accept)
        about["threshold"] = saved.accept.value
        rows += [about | {"metric": metric} | resampled.estimate(metric, 0) for metric in shares]
    return rows


def _described(threshold: Threshold) -> dict[str, object]:
    return {
        "target": threshold.measure,
        "target_value": 100 * threshold.target,
        "threshold": threshold.cut,
        "promised": threshold.value is not None,
    }
