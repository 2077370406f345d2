"""How much fine-tuning each effort buys. It is counted in tokens, so that runs repeat."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Effort = Literal["quick", "normal", "thorough"]

# The tokens that all folds of one fit read together, and the most epochs. A core reads about a
# thousand a second with the default encoder.
BUDGETS: dict[Effort, tuple[int, int]] = {
    "quick": (0, 0),
    "normal": (40_000, 3),
    "thorough": (1_500_000, 6),
}
# With fewer labelled rows, the blend cannot tell whether fine-tuning has helped.
MIN_ROWS = 100
# A budget that covers fewer texts than this is too little for texts of their length.
MIN_TEXTS_READ = 800
# A fine-tuned logit is this times a cosine.
SCALE = 8.0


@dataclass
class Schedule:
    """The number of folds, and the tokens that the run on each one's complement reads."""

    folds: int
    tokens: int


def schedule(effort: Effort, lengths: np.ndarray) -> Schedule | None:
    """How to fine-tune on texts of these lengths, or None if it would not pay."""
    budget, epochs = BUDGETS[effort]
    if len(lengths) < MIN_ROWS or budget < MIN_TEXTS_READ * lengths.mean():
        return None
    # An epoch of three folds reads each text twice, and one of two folds once.
    folds = 3 if budget >= 2 * min(epochs, 3) * lengths.sum() else 2
    return Schedule(folds, int(min(budget, epochs * (folds - 1) * lengths.sum()) / folds))
