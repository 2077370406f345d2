"""Learning curves: one model, fitted on nested budgets of a training set's labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fewlabel.core.fitting import FitContext
from fewlabel.core.training import TrainingSet

# Without budgets in the config, the last few of 25, 50, 100, ... that are well below all labels.
_FIRST, _RUNGS, _MOST = 25, 3, 0.7


def default_budgets(documents: int) -> list[int]:
    """Budgets that show whether the curve is still rising."""
    return [_FIRST << step for step in range(20) if _FIRST << step <= _MOST * documents][-_RUNGS:]


def budget_sets(
    training: TrainingSet, budgets: Sequence[int] | None, seed: int
) -> Iterator[TrainingSet]:
    """A set for each budget, drawn at random, with the other documents as unlabelled text.

    A fit on it sees no other label, not even the data's own dev split.
    """
    size = len(training.labelled)
    order = np.random.default_rng([training.seed, seed]).permutation(size)
    for budget in sorted(budgets or default_budgets(size)):
        if budget < size:
            restricted = training.restricted(np.sort(order[:budget]))
            yield replace(restricted, seed=training.seed + seed)


def budget_contexts(
    context: FitContext, budgets: Sequence[int] | None, seed: int
) -> Iterator[FitContext]:
    """A context for each of `budget_sets`."""
    return map(context.with_training, budget_sets(context.training, budgets, seed))
