"""Scores for each value of a column, such as a site, a sex or an age band."""

from collections.abc import Mapping, Sequence

import numpy as np

from fewlabel.core.metrics import Prediction
from fewlabel.evaluate.heldout import FitPredictions, pooled
from fewlabel.evaluate.resampled import resample_scores
from fewlabel.evaluate.scoring import Rows, Scorer

# With fewer groups than this, or fewer on either side of two classes, a score is mostly luck.
MIN_GROUPS, MIN_ON_A_SIDE = 30, 10


def subgroup_scores(
    scorer: Scorer, folds: Sequence[FitPredictions], columns: Mapping[str, np.ndarray]
) -> Rows:
    """A row for each column, value and metric that is defined there."""
    task, rows = scorer.task, []
    tested, prediction = pooled([fold.among(scorer.scored) for fold in folds])
    for column, values in columns.items():
        for value in sorted(set(values[tested])):
            inside = values[tested] == value
            gold, bootstrap = scorer.gold[tested[inside]], scorer.bootstrap(tested[inside])
            predicted = Prediction(prediction.probabilities[inside], prediction.labels[inside])
            resampled = resample_scores(task, gold, predicted, bootstrap)
            small = bootstrap.counts.shape[1] < MIN_GROUPS
            if len(task.classes) == 2 and not task.multi_label:
                small |= bool(bootstrap.groups_with(gold).min() < MIN_ON_A_SIDE)
            about = {"column": column, "subgroup": value, "n": len(gold), "too_small": small}
            rows += [
                about | {"metric": metric} | resampled.estimate(metric)
                for metric in resampled.metrics
                if not np.isnan(resampled.scores[metric][0])
            ]
    return rows
