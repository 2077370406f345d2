"""What each threshold achieves on rows that had no say in it."""

from collections.abc import Sequence

import numpy as np

from fewlabel.core.metrics import Prediction, Task
from fewlabel.evaluate.bootstrap import Bootstrap
from fewlabel.evaluate.resampled import resample_shares
from fewlabel.evaluate.scoring import Rows
from fewlabel.models.saved.thresholds import OperatingPoints, Threshold


def operating_points(
    task: Task,
    saved: OperatingPoints,
    folds: Sequence[tuple[OperatingPoints, Prediction]],
    gold: np.ndarray,
    bootstrap: Bootstrap,
    flagged: np.ndarray | None = None,
) -> Rows:
    """Rows of the table. Each fold's test rows are judged at that fold's own thresholds.

    `threshold` is the saved model's, which was chosen in the same way. As in `predict`, no
    `flagged` row is accepted.
    """
    given = np.vstack([points.relabel(task, own).labels for points, own in folds])
    found = resample_shares(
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
        | found.estimate(metric, column)
        | ({"value": None} if np.isnan(found.scores[metric][0, column]) else {})
        for column, label in enumerate(task.classes)
        if label in saved.by_label
        for metric in found.scores
    ]
    if saved.accept is not None:
        accepted = np.concatenate([points.accepted(task, own) for points, own in folds])[:, None]
        if flagged is not None:
            accepted[flagged] = False
        right = (np.vstack([own.labels for _, own in folds]) == gold).all(1, keepdims=True)
        shares = {"accepted": (accepted, np.ones_like(accepted))}
        shares |= {"accuracy": (right, accepted)} if accepted.any() else {}
        found, about = resample_shares(shares, bootstrap), _described(saved.accept)
        about["threshold"] = saved.accept.value
        rows += [about | {"metric": metric} | found.estimate(metric, 0) for metric in shares]
    return rows


def _described(threshold: Threshold) -> dict[str, object]:
    return {
        "target": threshold.measure,
        "target_value": 100 * threshold.target,
        "threshold": threshold.cut,
        "promised": threshold.value is not None,
    }
