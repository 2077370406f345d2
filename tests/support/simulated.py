"""Scores whose true value is known, to see how often their intervals hold it."""

import numpy as np

from fewlabel.core.metrics import Prediction, Task, weighted_scores
from fewlabel.evaluate.bootstrap import Bootstrap
from fewlabel.evaluate.resampled import resample_scores
from fewlabel.evaluate.validation import prevalence
from fewlabel.models.calibration import sigmoid

TASK = Task(["no", "yes"], False, 1, "average_precision")
METRICS = ("accuracy", "macro_f1", "sensitivity", "average_precision", "roc_auc")


def rows(draw, groups, size, share, skill):
    """A group's rows are alike in their class, and in how well the model does on them."""
    group = np.repeat(np.arange(groups), size)
    wanted = (
        np.where(draw.random(len(group)) < 0.7, draw.random(groups)[group], draw.random(len(group)))
        < share
    )
    noise = 0.8 * draw.normal(size=groups)[group] + 0.6 * draw.normal(size=len(group))
    probability = sigmoid(
        2 * skill * (skill * (2 * wanted - 1) + noise) + np.log(share / (1 - share))
    )
    probabilities = np.column_stack([1 - probability, probability])
    return np.column_stack([~wanted, wanted]), Prediction(probabilities, probabilities > 0.5), group


def score_coverage(groups, size, share, skill, runs, draws=1000):
    """For each metric, the share of the runs whose interval holds the true score."""
    draw = np.random.default_rng(0)
    gold, prediction, _ = rows(draw, 200_000, 1, share, skill)
    truth = weighted_scores(TASK, gold, prediction, np.ones((1, len(gold)), np.float32))
    held = dict.fromkeys(METRICS, 0)
    for run in range(runs):
        gold, prediction, group = rows(draw, groups, size, share, skill)
        found = resample_scores(TASK, gold, prediction, Bootstrap(group, draws, run))
        for name in METRICS:
            estimate = found.estimate(name)
            held[name] += estimate["ci_low"] <= truth[name][0] <= estimate["ci_high"]
    return {name: count / runs for name, count in held.items()}


def prevalence_coverage(groups, size, share, skill, runs, unlabelled=2000):
    """The same for a class's share of the unlabelled rows, from a badly calibrated model."""
    draw, held = np.random.default_rng(0), 0
    for _ in range(runs):
        gold, known, group = rows(draw, groups, size, share, skill)
        truth, unknown, _ = rows(draw, unlabelled, 1, share, skill)
        draws = prevalence.Draws(gold[:, 1], known.probabilities[:, 1] ** 0.5, group)
        _, low, high = prevalence.estimate(draws, unknown.probabilities[:, 1] ** 0.5, unlabelled)
        held += low <= truth[:, 1].mean() <= high
    return held / runs
