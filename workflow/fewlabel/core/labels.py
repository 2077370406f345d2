"""Lists of labels, their indicator matrices, and the task that follows from them."""

from collections.abc import Iterable, Sequence

import numpy as np

from fewlabel.core.metrics import Task

LabelLists = Sequence[Sequence[str] | None]


def classes_in(labels: Iterable[Sequence[str]]) -> list[str]:
    """The distinct labels, in the order that every table and matrix gives them."""
    return sorted({name for names in labels for name in names})


def indicator(labels: LabelLists, classes: Sequence[str]) -> np.ndarray:
    """A row of flags for each list of labels. Labels outside `classes` are not flagged."""
    column = {name: place for place, name in enumerate(classes)}
    flags = np.zeros((len(labels), len(classes)), bool)
    for row, names in enumerate(labels):
        for name in names or ():
            if name in column:
                flags[row, column[name]] = True
    return flags


def label_lists(flags: np.ndarray, classes: Sequence[str]) -> list[list[str]]:
    """The inverse of `indicator`."""
    lists: list[list[str]] = [[] for _ in flags]
    for row, column in np.argwhere(flags).tolist():
        lists[row].append(classes[column])
    return lists


def infer_task(
    labels: Iterable[Sequence[str]],
    positive: str | None,
    multi_label: bool,
    metric: str | None,
    described: Sequence[str] = (),
) -> Task:
    """The task for these labels. It is single-label if each row has exactly one.

    `described` classes belong to it even without an example.
    """
    distinct = {tuple(names) for names in labels}
    classes = classes_in([*distinct, described])
    multi_label = multi_label or any(len(names) != 1 for names in distinct)
    wanted = None
    if positive is not None and positive in classes and len(classes) == 2 and not multi_label:
        wanted = classes.index(positive)
    default = "micro_f1" if wanted is None else "average_precision"
    unsuited = {"accuracy"} if multi_label else set()
    unsuited |= {"average_precision", "roc_auc"} if wanted is None else set()
    return Task(
        classes, multi_label, wanted, default if metric in (None, *unsuited) else str(metric)
    )
