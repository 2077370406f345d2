"""Choose among settings by a score that is costly to get."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

Choice = dict[str, Any]
Axes = Mapping[str, Sequence[Any]]


def search(stages: Sequence[Axes], score: Callable[[Choice], float]) -> Choice:
    """The best choice found, stage by stage.

    A stage tries every combination of its axes, with the other axes at their best so far, or at
    first at their first value. One stage that holds all axes is thus a full grid search. Nothing
    is scored twice, and a tie keeps the earlier choice.
    """
    best = {name: values[0] for axes in reversed(stages) for name, values in axes.items()}
    scores: dict[tuple[Any, ...], float] = {}

    def scored(choice: Choice) -> float:
        key = tuple(choice.values())
        if key not in scores:
            scores[key] = score(choice)
        return scores[key]

    for axes in stages:
        tried = [best | dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
        best = max([best, *tried], key=scored)
    return best
