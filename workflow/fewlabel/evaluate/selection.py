"""Select the model to save, by its scores on dev data or inner folds, never on test rows."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from fewlabel.core.metrics import Task
from fewlabel.core.storage import tables
from fewlabel.text.split.sets import parse_set_name

Fit = dict[str, Any]
# The models that are best on most data, in order.
DEFAULTS = ("stack-encoder", "stack", "tfidf-svm")


def read_fits(path: Path) -> list[Fit]:
    """The fits in a held-out file, with the fold and repeat of the set in whose folder it is."""
    fold, repeat = parse_set_name(path.parents[1].name)
    return [fit | {"fold": fold, "repeat": repeat} for fit in tables.read_header(path)["fits"]]


def dev_size(task: Task, gold: np.ndarray) -> int:
    """The number of rows that a dev score rests on: for a ranking, the positive ones."""
    ranked = task.positive is not None and task.metric in ("average_precision", "roc_auc")
    return int(gold[:, task.positive].sum() if ranked else gold.any(1).sum())


def _dev_score(fits: Iterable[Fit], model: str, level: str) -> tuple[float, float]:
    """A model's mean dev score over the folds, and a standard error of that."""
    folds = [fit for fit in fits if (fit["model"], fit["level"], fit["k"]) == (model, level, None)]
    score, size = (fmean(fit[name] for fit in folds) for name in ("dev_score", "dev_size"))
    share = min(max(score / 100, 0), 1)
    # Folds train on much the same rows, so their mean varies about as much as one of them.
    return score, 100 * ((share * (1 - share) + 1 / (size + 1)) / (size + 1)) ** 0.5


def reported(fits: Sequence[Fit], models: Iterable[str]) -> list[str]:
    """The models to report: not those whose encoder was unavailable, unless that is all."""
    lacking = {fit["model"] for fit in fits if fit["lacks_encoder"]}
    return [model for model in models if model not in lacking] or list(models)


def select(fits: Sequence[Fit], models: Iterable[str], level: str, save: str | None) -> str:
    """The model to `save`, or else the best on the level of the input's rows.

    With few labels, the best score is mostly luck. So where one of `DEFAULTS` runs, a rival must
    lead it by a standard error. A tie goes to the one listed first.
    """
    if save in (candidates := reported(fits, models)):
        return save
    default = next((name for name in DEFAULTS if name in candidates), None)

    def merit(model: str) -> float:
        score, error = _dev_score(fits, model, level)
        return score if default in (None, model) else score - error

    return max(candidates, key=merit)
