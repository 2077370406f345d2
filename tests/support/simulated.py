"""Scores whose true value is known, to see how often their intervals hold it."""

import numpy as np

from fewlabel.core.metrics import Prediction, Task, weighted_scores
from fewlabel.evaluate.bootstrap import Bootstrap
from fewlabel.evaluate.resampled import resample_scores
from fewlabel.evaluate.shares.design import Design
from fewlabel.evaluate.shares.estimate import Population, estimate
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
        drawn = np.ones(len(gold), bool)
        labelled = prevalence.Labelled(gold, known.probabilities**0.5, group, drawn, ~drawn)
        found = prevalence.unlabelled_shares(
            labelled, unknown.probabilities**0.5, unlabelled, False
        )
        held += found[1, 1] <= truth[:, 1].mean() <= found[2, 1]
    return held / runs


def group_shares(runs, share=0.3, skill=1.0, groups=4, drawn=120, weighted=False, seeking=0):
    """Intervals by group among 2,000 records: the share that hold the truth, their mean width, and
    the mean error. The model is wrong about the first group, whose class is also commoner.

    After each draw, a search that knows the labels takes out `seeking` positive records.
    """
    draw, size, found = np.random.default_rng(0), 2000, []
    for _ in range(runs):
        gold, prediction, _ = rows(draw, size, 1, share, skill)
        group = draw.integers(groups, size=size)
        wanted = gold[:, 1] | ((group == 0) & (draw.random(size) < share / 2))
        weights = draw.lognormal(0, 0.6, size) if weighted else np.ones(size)
        unread, is_drawn, odds, escaped = (
            np.ones(size, bool),
            np.zeros(size, bool),
            np.zeros(size),
            1,
        )
        for _ in range(drawn):
            escaped *= 1 - 1 / unread.sum()
            odds[unread] = 1 / escaped - 1
            is_drawn[draw.choice(np.flatnonzero(unread))] = True
            unread &= ~is_drawn
            unread[np.flatnonzero(unread & wanted)[:seeking]] = False
        design = Design.of(is_drawn, unread, odds, np.full(size, 1 / escaped - 1))
        predicted = np.c_[prediction.probabilities[:, 1] ** 0.5, np.ones(size)]
        values = np.where(unread[:, None], predicted, np.c_[wanted, np.ones(size)])
        population = Population(values, ~unread, predicted, design, False)
        for members in (np.flatnonzero(group == number) for number in range(groups)):
            shares = estimate(population, members, weights[members])
            truth, (low, high) = np.average(wanted[members], 0, weights[members]), shares.interval
            found.append([low - 1e-9 <= truth <= high + 1e-9, high - low, shares.value - truth])
    return np.mean(found, 0)[:, 0]
