"""Scores with their intervals: each metric on every resample, and its number of groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewlabel.core import metrics
from fewlabel.core.metrics import Prediction, Task
from fewlabel.evaluate.bootstrap import Bootstrap, interval, share_interval

# These are not proportions, so they get the percentile interval.
_NOT_SHARES = ("calibration_error", "work_saved_95")


@dataclass
class Resampled:
    """A row for all test rows, then one for each resample. NaN where a score is undefined."""

    scores: dict[str, np.ndarray]
    # The number of groups that each score rests on. Those by class have a column for each class.
    groups: dict[str, np.ndarray]
    grouped: bool

    @property
    def metrics(self) -> list[str]:
        """The scores that are not by class."""
        return [name for name, values in self.scores.items() if values.ndim == 1]

    def estimate(self, name: str, column: int | None = None) -> dict[str, float]:
        """`value`, `ci_low` and `ci_high`. An undefined score is 0, from 0 to 100."""
        values = self.scores[name] if column is None else self.scores[name][:, column]
        groups = float(self.groups[name][column or 0])
        value = {"value": float(np.nan_to_num(values[0]))}
        if name in _NOT_SHARES:
            return value | interval(values)
        return value | share_interval(values, groups, self.grouped)


def mean_of(repeats: Sequence[Resampled]) -> Resampled:
    """The mean over fits that differ in their seed."""
    scores = {name: np.mean([fit.scores[name] for fit in repeats], 0) for name in repeats[0].scores}
    groups = {name: np.mean([fit.groups[name] for fit in repeats], 0) for name in repeats[0].groups}
    return Resampled(scores, groups, repeats[0].grouped)


def resample_scores(
    task: Task, gold: np.ndarray, prediction: Prediction, bootstrap: Bootstrap
) -> Resampled:
    """Every metric that suits the task, and precision, recall, F1 and support by class."""
    labels, everything = prediction.labels, np.ones((len(gold), 1), bool)
    # The rows without which a score is undefined.
    bases = {
        "micro_precision": labels.any(1, keepdims=True),
        "micro_recall": gold.any(1, keepdims=True),
        "micro_f1": (gold | labels).any(1, keepdims=True),
        "f1": gold | labels,
    }
    if task.positive is not None:
        wanted = gold[:, [task.positive]]
        bases |= dict.fromkeys(("sensitivity", "average_precision", "work_saved_95"), wanted)
        bases |= {"specificity": ~wanted, "roc_auc": np.hstack([wanted, ~wanted])}

    def measure(weights: np.ndarray) -> dict[str, np.ndarray]:
        scores = metrics.weighted_scores(task, gold, prediction, weights)
        scores |= metrics.class_scores(gold, labels, weights)
        for name, flags in bases.items():
            absent = weights @ flags.astype(np.float32) == 0
            scores[name] = np.where(absent if name == "f1" else absent.any(1), np.nan, scores[name])
        return scores

    scores = bootstrap.apply(measure)
    groups = dict.fromkeys(scores, bootstrap.groups_with(everything))
    groups |= {name: bootstrap.groups_with(flags) for name, flags in bases.items()}
    if "roc_auc" in scores:
        groups["roc_auc"] = groups["roc_auc"].min(keepdims=True)
    # The variance of a mean over classes comes mostly from the small ones.
    sizes = groups["f1"][groups["f1"] > 0]
    groups["macro_f1"] = np.array([len(sizes) ** 2 / (1 / sizes).sum() if len(sizes) else 0])
    return Resampled(scores, groups, bootstrap.grouped)


def resample_shares(
    shares: dict[str, tuple[np.ndarray, np.ndarray]], bootstrap: Bootstrap
) -> Resampled:
    """Resample proportions. Each is given as two masks: its numerator and its denominator."""

    def measure(weights: np.ndarray) -> dict[str, np.ndarray]:
        scores = {}
        for name, (flags, among) in shares.items():
            part, whole = (weights @ mask.astype(np.float32) for mask in (flags & among, among))
            scores[name] = np.where(whole > 0, metrics.ratio(part.astype(float), whole), np.nan)
        return scores

    groups = {name: bootstrap.groups_with(among) for name, (_, among) in shares.items()}
    return Resampled(bootstrap.apply(measure), groups, bootstrap.grouped)
