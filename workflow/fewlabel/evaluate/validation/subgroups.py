"""Scores for each value of a column, such as a site, a sex or an age band."""

from collections.abc import Mapping

import numpy as np

from fewlabel.core.metrics import Prediction, Task
from fewlabel.evaluate.bootstrap import Bootstrap
from fewlabel.evaluate.resampled import resample_scores
from fewlabel.evaluate.scoring import Rows

# With fewer groups than this, or fewer on either side of two classes, a score is mostly luck.
MIN_GROUPS, MIN_ON_A_SIDE = 30, 10


def subgroup_scores(
    task: Task,
    gold: np.ndarray,
    prediction: Prediction,
    groups: np.ndarray,
    strata: Mapping[str, np.ndarray],
    draws: int,
    seed: int,
) -> Rows:
    """A row for each column, value and metric that is defined there."""
    rows = []
    for column, values in strata.items():
        for value in sorted(set(values)):
            own = values == value
            bootstrap = Bootstrap(groups[own], draws, seed)
            predicted = Prediction(prediction.probabilities[own], prediction.labels[own])
            found = resample_scores(task, gold[own], predicted, bootstrap)
            small = bootstrap.counts.shape[1] < MIN_GROUPS
            if len(task.classes) == 2 and not task.multi_label:
                small |= bool(bootstrap.groups_with(gold[own]).min() < MIN_ON_A_SIDE)
            about = {"column": column, "subgroup": value, "n": int(own.sum()), "too_small": small}
            rows += [
                about | {"metric": metric} | found.estimate(metric)
                for metric in found.metrics
                if not np.isnan(found.scores[metric][0])
            ]
    return rows
