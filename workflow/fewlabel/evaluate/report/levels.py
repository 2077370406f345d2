"""Scores by level, for classes that have parents."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fewlabel.core.labels import indicator
from fewlabel.core.metrics import Prediction
from fewlabel.evaluate.bootstrap import Bootstrap
from fewlabel.evaluate.resampled import resample_scores
from fewlabel.evaluate.scoring import Rows
from fewlabel.evaluate.selected import HeldOut


def _lineage(name: str, parents: Mapping[str, str]) -> list[str]:
    """From the top down to the class."""
    names = [name]
    while names[0] in parents and parents[names[0]] not in names:
        names.insert(0, parents[names[0]])
    return names


def scores_by_level(held: HeldOut, parents: Mapping[str, str], draws: int) -> Rows:
    """For each level, the scores when every deeper class counts as its ancestor there.

    A row also has the scores of the level's `parents`, each with all that is under it.
    """
    lineages = [_lineage(name, parents) for name in held.task.classes]
    if (deepest := max(map(len, lineages))) == 1:
        return []
    bootstrap, rows = Bootstrap(np.array(held.groups), draws, 0), []
    for level in range(1, deepest + 1):
        raised = [names[:level][-1:] for names in lineages]
        classes = list(dict.fromkeys(name for (name,) in raised))
        towards = indicator(raised, classes)
        task, gold = replace(held.task, classes=classes, positive=None), held.gold @ towards
        prediction = Prediction(np.minimum(held.probabilities @ towards, 1), held.labels @ towards)
        scores = resample_scores(task, gold, prediction, bootstrap)
        with_children = {names[level - 1] for names in lineages if len(names) > level}
        metric = "micro_f1" if task.multi_label else "accuracy"
        rows.append(
            {"level": level, "classes": len(classes), "metric": metric}
            | scores.estimate(metric)
            | {"macro_f1": scores.estimate("macro_f1")["value"]}
            | {
                "parents": [
                    {"label": name, "support": int(gold[:, column].sum())}
                    | scores.estimate("f1", column)
                    for column, name in enumerate(classes)
                    if name in with_children
                ]
            }
        )
    return rows
