"""How much the best of several settings flatters itself (Tsamardinos et al. 2018)."""

from collections.abc import Sequence

import numpy as np

from fewlabel.core import metrics
from fewlabel.core.metrics import Task
from fewlabel.models.calibration import best_cut

DRAWS = 50


def optimism(
    task: Task, gold: np.ndarray, chosen: np.ndarray, tried: Sequence[np.ndarray]
) -> float:
    """The chosen scores' lead over those of a setting chosen on a resample, on the rows left out.

    Without taking it off, a model with a search would be selected over a better one without.
    """
    size = len(gold)
    drawn = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), DRAWS)
    weights = np.vstack([drawn, drawn == 0]).astype(np.float32)
    inside, outside = np.hsplit(
        np.array([_measure(task, gold, scores, weights) for scores in tried]), 2
    )
    honest = outside[inside.argmax(0), np.arange(DRAWS)]
    return max(float(np.mean(_measure(task, gold, chosen, weights[DRAWS:]) - honest)), 0.0)


def _measure(task: Task, gold: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if (positive := task.positive) is not None and task.metric in ("average_precision", "roc_auc"):
        lead = scores[:, positive] - scores[:, 1 - positive]
        return metrics.ranking_scores(gold[:, positive], lead, weights)[task.metric]
    if task.multi_label:
        labels = scores >= best_cut(scores, gold)[1]
    else:
        labels = scores.argmax(1)[:, None] == np.arange(scores.shape[1])
    return metrics.decision_scores(task, gold, labels, weights)[task.metric]
